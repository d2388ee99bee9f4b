"""A source notebook in terms that belong to neither tool."""

import ast
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.errors import UsageError
from grader.submission import syntax


@dataclass
class SourceCell:
    number: int  # among all the notebook's cells, from 1
    kind: str
    source: str
    metadata: dict[str, Any]
    outputs: list[dict[str, Any]]


@dataclass
class Prose:
    text: str


@dataclass(eq=False)
class Code:
    cell: int
    solved: str
    given: str  # what students receive of it
    question: str = ""


@dataclass(eq=False)
class Test:
    cell: int
    label: str
    source: str
    points: Fraction
    hidden: bool
    question: str = ""
    all_or_nothing: bool = False
    printed: str = ""  # Otter's saved output
    shown: str | None = None  # and saved value; "" for none, None if it is not compared
    awards: bool = False  # nbgrader's partial credit
    is_function: bool = False  # Otter's other style: the parameters are the student's names
    on_failure: str = ""
    is_counted: bool = True  # not the visible part of a hidden test, nor set-up


@dataclass
class Manual:
    cell: int
    name: str
    points: Fraction


Block = Prose | Code | Test


@dataclass
class Assignment:
    path: Path
    tool: str
    blocks: list[Block] = field(default_factory=list)
    manual: list[Manual] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    public_files: list[str] | None = None  # None: whichever the notebook names
    private_files: list[str] = field(default_factory=list)

    @property
    def tests(self) -> list[Test]:
        return [block for block in self.blocks if isinstance(block, Test)]

    @property
    def tests_share_names(self) -> bool:
        """Otter gives each test a copy of the notebook's namespace."""
        return self.tool == "nbgrader"

    def note(self, cell: int, message: str) -> None:
        if (note := f"cell {cell}: {message}") not in self.notes:
            self.notes.append(note)

    def error(self, cell: int, message: str) -> UsageError:
        return UsageError(f"{self.path}, cell {cell}: {message}. Nothing was written.")

    def points(self, cell: int, value: object) -> Fraction:
        try:
            points = Fraction(str(value))
        except (ValueError, ZeroDivisionError):
            points = Fraction(-1)
        if not 0 <= points <= 10**6:
            raise self.error(cell, f"points must be a number, 0 or more, not {value!r}")
        return points.limit_denominator(1_000_000)


def statements(source: str) -> list[ast.stmt]:
    """A cell's code, without the magics that only set up a display. Raises `SyntaxError`."""
    nodes, faults = syntax.parse(source, is_cell=True)
    if faults:
        raise SyntaxError(f"line {faults[0].line}: {faults[0].message}")
    return [node for node in nodes if not isinstance(node, ast.Pass)]


def text_of(value: Any) -> str:
    """Notebooks store text whole or as a list of lines."""
    text = "".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return text.replace("\r\n", "\n").encode(errors="replace").decode()
