"""A `.py` file or a notebook, as cells and top-level statements."""

import ast
import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from grader.result import Cell, Location, Note
from grader.submission import syntax
from grader.submission.names import Usage, usage_of
from grader.submission.notebook import Unreadable, read_cells

MOST_CODE_CHARACTERS = 1_000_000
# Browsers and editors append `.json` or `.txt`.
_CODE_FILE = re.compile(r"\.(py|ipynb)( ?\(\d+\))?(\.(json|txt|py|ipynb))?$", re.IGNORECASE)
_DECLARED_ENCODING = re.compile(rb"(?:.*\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)")


@dataclass(frozen=True)
class Statement:
    cell: Cell
    node: ast.stmt

    @cached_property
    def usage(self) -> Usage:
        return usage_of(self.node)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.ClassDef)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


@dataclass
class Document:
    path: str
    cells: list[Cell]
    statements: list[Statement] = field(default_factory=list)
    syntax_errors: list[Note] = field(default_factory=list)
    lost: dict[str, Note] = field(default_factory=dict)  # name -> the error that cost it

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def is_notebook(self) -> bool:
        return not self.cells or self.cells[0].number is not None

    def locate(self, cell: Cell, line: int) -> Location:
        lines = cell.source.split("\n")
        code = lines[line - 1].strip()[:200] if 0 < line <= len(lines) else ""
        return Location(file=self.name, cell=cell.number, line=line, code=code)

    @cached_property
    def definitions(self) -> dict[str, Statement]:
        """What each top-level name stands for. A demo's value does not displace a written `def`."""
        found: dict[str, Statement] = {}
        for statement in self.statements:
            name = syntax.bound_name(statement.node)
            if name and (statement.is_definition or not _is_written(found.get(name))):
                found[name] = statement
        return found

    def worked_on(self, tasks: Collection[str]) -> list[str]:
        """The tasks for which the file holds more than a stub."""
        return [
            task
            for task in tasks
            if task in self.lost
            or (task in self.definitions and not syntax.is_stub(self.definitions[task].node))
        ]

    def is_unwritten(self, name: str) -> bool:
        """Whether the name is a stub, and no import, branch or loop could have replaced it."""
        definition = self.definitions.get(name)
        if definition is None or not syntax.is_stub(definition.node):
            return False
        others = (s for s in self.statements if not syntax.bound_name(s.node))
        return not any(statement.usage.may_bind(name) for statement in others)

    @cached_property
    def imports(self) -> set[str]:
        """Dotted names that the file imports anywhere; `from a import b` gives `a` and `a.b`."""
        found = set()
        nodes = (statement.node for statement in self.statements)
        # A `.py` file is imported, so its main block does not run.
        pending: list[ast.AST] = [n for n in nodes if self.is_notebook or not syntax.is_main(n)]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            else:
                for part in ("body", "orelse", "handlers", "finalbody"):
                    pending += getattr(node, part, ())
        return found


def _is_written(statement: Statement | None) -> bool:
    return bool(statement and statement.is_definition and not syntax.is_stub(statement.node))


def _without_leftover_stubs(statements: list[Statement]) -> list[Statement]:
    """Cells run in any order, so a copy of the starter's cell may lie below the answer."""
    written: dict[str | None, Cell] = {}
    kept = []
    for statement in statements:
        name = syntax.bound_name(statement.node)
        if _is_written(statement):
            written[name] = statement.cell
        elif statement.is_definition and written.get(name, statement.cell) is not statement.cell:
            continue
        kept.append(statement)
    return kept


def is_code_file(path: str) -> bool:
    return bool(_CODE_FILE.search(path))


def read_document(path: str, content: bytes) -> Document:
    """Raises `Unreadable`, with the cause, for a file that holds no code to run."""
    declared = _DECLARED_ENCODING.match(content[:400])
    try:
        text = content.decode(
            declared[1].decode() if declared else json.detect_encoding(content), "replace"
        )
    except (LookupError, ValueError) as error:
        raise Unreadable(f"its coding line is wrong ({error})") from None
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if not text.strip():
        raise Unreadable("it is empty")
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise Unreadable("it is not plain text (a PDF, a word processor's file or an archive?)")
    if path.lower().endswith((".ipynb", ".json")) or re.match(r'\s*\{\s*"', text):
        cells = read_cells(text)
    else:
        source = text.replace("\r\n", "\n").replace("\r", "\n")
        cells = [Cell(number=None, kind="code", source=source)]
    code = [cell for cell in cells if cell.kind == "code"]
    if sum(len(cell.source) for cell in code) > MOST_CODE_CHARACTERS:
        raise Unreadable(f"it holds more than {MOST_CODE_CHARACTERS:,} characters of code")
    document = Document(path, cells)
    for cell in code:
        nodes, faults = syntax.parse(cell.source, is_cell=cell.number is not None)
        for fault in faults:
            # The last definition counts, so a broken one must not fall back on an earlier draft.
            nodes = [
                node
                for node in nodes
                if node.lineno > fault.line or syntax.bound_name(node) not in fault.names[:1]
            ]
            note = Note(message=fault.message, location=document.locate(cell, fault.line))
            document.syntax_errors.append(note)
            document.lost |= dict.fromkeys(fault.names, note)
        document.statements += [Statement(cell, node) for node in nodes]
    document.statements = _without_leftover_stubs(document.statements)
    return document
