"""A parsed source notebook, in one form for both nbgrader and Otter."""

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
    given: str  # the cell as students receive it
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
    printed: str = ""  # the printed text that Otter saved
    shown: str | None = None  # the value it saved; "" for none, None if it is not compared
    awards: bool = False  # whether its last value is partial credit, as in nbgrader
    is_function: bool = False  # an Otter test function, whose parameters are student names
    on_failure: str = ""
    is_counted: bool = True  # False for set-up, and for the visible part of a hidden test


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
    public_files: list[str] | None = None  # None: every file that the notebook mentions
    private_files: list[str] = field(default_factory=list)

    @property
    def tests(self) -> list[Test]:
        return [block for block in self.blocks if isinstance(block, Test)]

    @property
    def tests_share_names(self) -> bool:
        """Whether a test sees names set by earlier tests. In Otter, each gets its own copy."""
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
    """Parses a cell, dropping magics that only set up a display. Raises `SyntaxError`."""
    nodes, faults = syntax.parse(source, is_cell=True)
    if faults:
        raise SyntaxError(f"line {faults[0].line}: {faults[0].message}")
    return [node for node in nodes if not isinstance(node, ast.Pass)]


def text_of(value: Any) -> str:
    """Returns a notebook's text field as one string. It may be stored as a list of lines."""
    text = "".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return text.replace("\r\n", "\n").encode(errors="replace").decode()
