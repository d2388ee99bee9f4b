"""Reads Otter's markup: raw cells that open and close blocks, and comments that end lines."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import yaml

from grader.authoring.importing.assignment import (
    Assignment,
    Code,
    Manual,
    Prose,
    SourceCell,
    Test,
    text_of,
)
from grader.authoring.importing.regions import without

_BOUNDARY = re.compile(r"\s*#\s*(begin|end)\s+(question|prompt|solution|tests)\b", re.IGNORECASE)
_CONFIG = re.compile(r"\s*#\s*assignment\s+config", re.IGNORECASE)
_IGNORED_CELL = re.compile(r"\s*(##\s*ignore\s*##|#\s*ignore\s*$)", re.IGNORECASE | re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$", re.MULTILINE | re.DOTALL)
_TEST_CONFIG = re.compile(
    r".*#\s*BEGIN\s*TEST\s*CONFIG.*\n((?:.*\n)*?).*#\s*END\s*TEST\s*CONFIG.*", re.IGNORECASE
)
_DROPPED_LINE = re.compile(r"#\s*(SOLUTION\s+NO\s+PROMPT|(BEGIN|END)\s+PROMPT)\s*$", re.IGNORECASE)
# In lower case, only a comment that follows code and says nothing more is a marker.
_SOLUTION_LINE = re.compile(r"#\s*SOLUTION|\S\s*#\s*(?i:solution)\s*$")
_TARGET = re.compile(
    r"\s*(?!else\b|try\b)[\w.]+(\[[^=]*\])?(\s*,\s*[\w.]+)*\s*(:[ \w.,\[\]]+)?=(?!=)"
)


def recognises(cells: list[SourceCell]) -> bool:
    return any(cell.kind == "raw" and _BOUNDARY.match(cell.source) for cell in _unfenced(cells))


def _unfenced(cells: list[SourceCell]) -> Iterator[SourceCell]:
    """Yields the cells that are not ignored, turning Markdown `otter` fences into raw cells."""
    for cell in cells:
        parts = _FENCE.split(cell.source) if cell.kind == "markdown" else [cell.source]
        for index, part in enumerate(parts):
            if part.strip() and not _IGNORED_CELL.match(part):
                yield replace(cell, kind="raw" if index % 2 else cell.kind, source=part)


def read(path: Path, cells: list[SourceCell]) -> Assignment:
    return _Reader(Assignment(path, "Otter", public_files=[])).read(list(_unfenced(cells)))


class _Reader:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.is_doctest = True
        self.open: list[tuple[str, int]] = []  # each block, with the cell that began it
        self.question: dict[str, Any] = {}
        self.cases: list[tuple[Test, Any]] = []  # each with the points that it asks for

    def read(self, cells: list[SourceCell]) -> Assignment:
        for cell in cells:
            if cell.kind == "raw" and _CONFIG.match(cell.source):
                self._configure(cell.number, self._yaml(cell.number, cell.source))
        for cell in cells:
            inside = self.open[-1][0] if self.open else ""
            # Accept a marker in the wrong type of cell, or its solution would be handed out.
            boundary = _BOUNDARY.match(cell.source)
            if boundary and (cell.kind == "raw" or "\n" not in cell.source.strip()):
                self._boundary(cell, boundary[1].upper(), boundary[2].upper())
            elif cell.kind == "code" and inside == "TESTS":
                self._test(cell)
            elif cell.kind == "code":
                self._code(cell)
            elif cell.kind == "markdown" and inside != "TESTS":
                is_shown = inside != "SOLUTION" or "otter_include" in cell.metadata.get("tags", ())
                text = without(self.assignment, cell.number, cell.source, "SOLUTION")
                self.assignment.blocks.append(Prose(text if is_shown else ""))
        for block, number in self.open[-1:]:
            raise self.assignment.error(number, f"BEGIN {block} has no END {block}")
        return self.assignment

    def _yaml(self, cell: int, text: str) -> dict[str, Any]:
        try:
            table = yaml.safe_load(text) or {}
        except (yaml.YAMLError, ValueError) as error:
            raise self.assignment.error(cell, f"its YAML is not valid: {error}") from None
        if not isinstance(table, dict):
            raise self.assignment.error(cell, "its settings are not lines of `key: value`")
        return table

    def _configure(self, cell: int, config: dict[str, Any]) -> None:
        assignment = self.assignment
        if name := config.get("config_file"):
            try:
                text = (assignment.path.parent / str(name)).read_text(encoding="utf-8-sig")
            except (OSError, ValueError) as error:
                raise assignment.error(cell, f"its config_file cannot be read: {error}") from None
            config = self._yaml(cell, text) | config

        def setting(table: str, key: str) -> Any:
            return config[table].get(key) if isinstance(config.get(table), dict) else None

        def files(key: str) -> list[str]:
            names = config.get(key) or []
            return [*map(str, names if isinstance(names, list) else [names])]

        self.is_doctest = setting("tests", "ok_format") is not False
        assignment.public_files = files("files") + files("student_files")
        assignment.private_files = files("autograder_files")
        ignored = [key for key in ("plugins", "seed", "requirements") if config.get(key)]
        marking = ("seed", "plugins", "points_possible", "score_threshold")
        ignored += [f"generate.{key}" for key in marking if setting("generate", key) is not None]
        if ignored:
            assignment.note(cell, f"these settings have no effect here: {', '.join(ignored)}.")

    def _boundary(self, cell: SourceCell, side: str, block: str) -> None:
        blocks = [name for name, _ in self.open]
        if side == "END" and blocks[-1:] == [block]:
            _, number = self.open.pop()
            if block == "QUESTION":
                self._end_question(number)
        elif side == "BEGIN" and blocks == ([] if block == "QUESTION" else ["QUESTION"]):
            self.open.append((block, cell.number))
            if block == "QUESTION":
                self.question = self._yaml(cell.number, cell.source)
                if self.question.get("name") is None:
                    raise self.assignment.error(cell.number, "the question has no name")
        else:
            where = f"inside a {blocks[-1]} block" if blocks else "outside a question"
            raise self.assignment.error(cell.number, f"{side} {block} is {where}")

    def _without_ignored(self, cell: SourceCell) -> str:
        source = without(self.assignment, cell.number, cell.source, "IGNORE")
        return "\n".join(
            line for line in source.split("\n") if not re.search(r"# IGNORE\s*$", line)
        )

    def _code(self, cell: SourceCell) -> None:
        solved = self._without_ignored(cell)
        given = []
        for line in without(self.assignment, cell.number, solved, "SOLUTION", "...").split("\n"):
            if _DROPPED_LINE.search(line):
                continue
            if _SOLUTION_LINE.search(line):
                target = _TARGET.match(line)
                indent = line[: len(line) - len(line.lstrip())]
                line = f"{target[0]} ..." if target else f"{indent}..."
            elif re.search(r"# SEED\s*$", line):
                self.assignment.note(
                    cell.number, "its `# SEED` line is in the stub: students' draws need it too."
                )
            given.append(line)
        question = str(self.question.get("name", ""))
        self.assignment.blocks.append(Code(cell.number, solved, "\n".join(given), question))

    def _test(self, cell: SourceCell) -> None:
        source = self._without_ignored(cell).strip()
        hidden = bool(re.match(r"#.*\bhidden\b", source, re.IGNORECASE))
        config: dict[str, Any] = {}
        if found := _TEST_CONFIG.search(source):
            config, source = self._yaml(cell.number, found[1]), source.replace(found[0], "")
        name = str(self.question["name"])
        test = Test(
            cell.number,
            f"{name}_{len(self.cases) + 1}",
            source,
            Fraction(0),
            bool(config.get("hidden", hidden)),
            question=name,
            all_or_nothing=bool(self.question.get("all_or_nothing")),
            is_function=not self.is_doctest,
            on_failure=str(config.get("failure_message") or ""),
        )
        if self.is_doctest:
            test.shown = ""
            for output in cell.outputs:
                if output.get("name") == "stdout":
                    test.printed += text_of(output.get("text"))
                elif output.get("output_type") == "execute_result":
                    test.shown = text_of(dict(output.get("data") or {}).get("text/plain"))
        self.cases.append((test, config.get("points")))
        self.assignment.blocks.append(test)

    def _end_question(self, cell: int) -> None:
        name, total = str(self.question["name"]), self.question.get("points")
        if self.question.get("manual") or not self.cases:
            if self.question.get("manual") or total is not None:
                worth = sum(self._shares(cell, total)) if isinstance(total, list | dict) else total
                points = self.assignment.points(cell, worth or 0)
                self.assignment.manual.append(Manual(cell, name, points))
            else:
                self.assignment.note(cell, f"{name} has no tests and no points.")
            if self.cases:
                self.assignment.note(cell, f"{name} is marked by hand, so its tests earn nothing.")
        else:
            for (test, _), share in zip(self.cases, self._shares(cell, total), strict=True):
                test.points = share
        self.question, self.cases = {}, []

    def _shares(self, cell: int, total: Any) -> list[Fraction]:
        asked = [points for _, points in self.cases]
        if isinstance(total, list):
            if len(total) != len(asked):
                raise self.assignment.error(cell, f"{len(total)} points for {len(asked)} tests")
            asked, total = total, None
        elif isinstance(total, dict):
            total = self.assignment.points(cell, total.get("each", 1)) * len(asked)
        fixed = [
            None if points is None else self.assignment.points(cell, points) for points in asked
        ]
        taken = sum(filter(None, fixed), Fraction(0))
        left = Fraction(not taken) if total is None else self.assignment.points(cell, total) - taken
        if left < 0:
            raise self.assignment.error(cell, "its tests have more points than the question")
        if left and total is not None and None not in fixed:
            self.assignment.note(cell, f"as in Otter, no test earns {float(left):g} of its points.")
        return [left / fixed.count(None) if points is None else points for points in fixed]
