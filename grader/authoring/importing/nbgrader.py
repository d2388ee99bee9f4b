"""Reads nbgrader's markup: flags in each cell's metadata, and marked regions in its text."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.authoring.importing.assignment import Assignment, Code, Manual, Prose, SourceCell, Test
from grader.authoring.importing.regions import without

AUTOTEST = "__autotest__"  # `translate` compares its argument with the reference's value
_DIRECTIVE = re.compile(r"^([ \t]*)#+[ \t]*(HASHED[ \t]+)?AUTOTEST\b(.*)", re.MULTILINE)
_ANSWER_HERE = "*Your answer here.*"


def recognises(cells: list[SourceCell]) -> bool:
    return any(_flags(cell).get(flag) for cell in cells for flag in ("grade", "solution", "task"))


def _flags(cell: SourceCell) -> dict[str, Any]:
    flags = cell.metadata.get("nbgrader")
    return flags if isinstance(flags, dict) else {}


def read(path: Path, cells: list[SourceCell]) -> Assignment:
    assignment = Assignment(path, "nbgrader")
    answers = [cell for cell in cells if _flags(cell).get("solution") and cell.kind == "code"]
    blank = r"# YOUR CODE HERE\s+raise NotImplementedError"
    if answers and all(re.search(blank, cell.source) for cell in answers):
        raise assignment.error(answers[0].number, "this is the students' copy, without solutions")
    for cell in cells:
        _read_cell(assignment, cell)
    return assignment


def _read_cell(assignment: Assignment, cell: SourceCell) -> None:
    flags, number = _flags(cell), cell.number
    label = str(flags.get("grade_id") or f"cell_{number}")
    is_answer, is_graded = flags.get("solution"), flags.get("grade") or flags.get("task")
    points = assignment.points(number, flags.get("points")) if is_graded else Fraction(0)
    is_test = flags.get("grade") and not is_answer and cell.kind == "code"
    if is_graded and not is_test:
        assignment.manual.append(Manual(number, label, points))
    whole = without(assignment, number, cell.source, "MARK SCHEME")
    if whole != cell.source:
        assignment.note(number, "its mark scheme was left out.")
    visible = without(assignment, number, whole, "HIDDEN TESTS")
    given = without(
        assignment, number, visible, "SOLUTION", "..." if cell.kind == "code" else _ANSWER_HERE
    )
    if is_answer and given == visible:  # without markers, all of it is the answer
        given = "" if cell.kind == "code" else _ANSWER_HERE
    if cell.kind == "markdown":
        assignment.blocks.append(Prose(given))
    elif is_test:
        _read_test(assignment, Test(number, label, whole, points, False, awards=True), given)
    elif cell.kind == "code":
        assignment.blocks.append(Code(number, visible, given))
        if visible != whole:
            assignment.note(number, "its hidden region is in no test cell, and was left out.")
        if _DIRECTIVE.search(whole):
            assignment.note(number, "its AUTOTEST lines are in no test cell, and earn nothing.")


def _read_test(assignment: Assignment, test: Test, visible: str) -> None:
    """Adds a test. If it has a hidden part, its visible part is added too, worth 0."""
    if re.search(r"#.*\b(hidden|secret)\b", visible, re.IGNORECASE) and visible == test.source:
        assignment.note(test.cell, "a comment calls it hidden, so all of this test is hidden.")
        visible = ""
    visible = _DIRECTIVE.sub(lambda found: f"{found[1]}pass" if found[2] else found[0], visible)
    test.hidden = visible != test.source
    if test.hidden:
        part = Test(test.cell, test.label, _expanded(visible), Fraction(0), False, is_counted=False)
        assignment.blocks.append(part)
    if _DIRECTIVE.search(test.source):
        assignment.notes.append("AUTOTEST lines compare by `expect`, not by autotests.yml.")
    test.source = _expanded(test.source)
    assignment.blocks.append(test)


def _expanded(source: str) -> str:
    def calls(found: re.Match[str]) -> str:
        expressions = filter(None, map(str.strip, found[3].split(";")))
        return "\n".join(f"{found[1]}{AUTOTEST}(({text}\n))" for text in expressions)

    return _DIRECTIVE.sub(calls, source)
