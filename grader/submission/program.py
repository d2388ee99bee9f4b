"""A document's top-level statements, compiled one by one so that each can fail alone."""

import __future__

import ast
import builtins
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

from grader.result import Cell, Location, Note
from grader.submission import syntax
from grader.submission.document import Document, Statement

# Annotations are not evaluated, as from Python 3.14 on, so no mark depends on the version.
_FLAGS = __future__.annotations.compiler_flag


@dataclass(frozen=True)
class Instruction(Statement):
    code: CodeType
    ends_cell: bool

    @property
    def defines(self) -> bool:
        """Whether it is an import or the binding of one name."""
        return self.is_import or syntax.bound_name(self.node) is not None


def _name_by_name(node: ast.stmt) -> ast.stmt:
    """`from numpy import NaN, log2` still raises for the name that is gone, but binds the rest."""
    if not isinstance(node, ast.ImportFrom) or len(node.names) < 2 or node.module == "__future__":
        return node

    def guarded(statement: ast.stmt, *otherwise: ast.stmt) -> ast.stmt:
        handler = ast.ExceptHandler(ast.Name("ImportError", ast.Load()), None, list(otherwise))
        return ast.Try([statement], [handler], [], [])

    each = (guarded(ast.ImportFrom(node.module, [n], node.level), ast.Pass()) for n in node.names)
    return ast.fix_missing_locations(ast.copy_location(guarded(node, *each, ast.Raise()), node))


def _hidden_builtins(statements: list[Statement]) -> set[str]:
    """Those that top-level code assigns to, as in `sum = 0`, and definitions only ever call."""
    demos = (s for s in statements if not (s.is_definition or s.is_import))
    if not (assigned := {name for s in demos for name in s.usage.binds} & vars(builtins).keys()):
        return assigned
    definitions = [statement for statement in statements if statement.is_definition]
    parts = (part for statement in definitions for part in ast.walk(statement.node))
    callees = {part.func for part in parts if isinstance(part, ast.Call)}
    names = [name for s in definitions for name in s.usage.later if name.id in assigned]
    return {name.id for name in names} - {name.id for name in names if name not in callees}


class Program:
    def __init__(self, document: Document, file: str = "") -> None:
        self._file = file or document.name  # what tracebacks call it
        self.document = document
        self.cells = {self._file_of(c): c for c in document.cells if c.kind == "code"}
        self.notes = list(document.syntax_errors)
        self.lost = dict(document.lost)  # name -> why its definition did not take effect
        self.instructions: list[Instruction] = []
        statements = list(self._needed())
        for statement, following in zip(statements, [*statements[1:], None], strict=False):
            cell, node = statement.cell, statement.node
            try:
                with warnings.catch_warnings(action="ignore"):
                    module = ast.Module([_name_by_name(node)], [])
                    code = compile(module, self._file_of(cell), "exec", _FLAGS, dont_inherit=True)
            except (SyntaxError, RecursionError, ValueError) as error:
                line = getattr(error, "lineno", None) or node.lineno
                message = f"SyntaxError: {getattr(error, 'msg', 'nested too deeply')}"
                self.pass_over(node, Note(message=message, location=document.locate(cell, line)))
                continue
            ends_cell = following is None or following.cell is not cell
            self.instructions.append(Instruction(cell, node, code, ends_cell))

    def _file_of(self, cell: Cell) -> str:
        return self._file if cell.number is None else f"<cell {cell.number}>"

    def _needed(self) -> Iterator[Statement]:
        for statement in self.document.statements:
            node = statement.node
            if isinstance(node, ast.Import):  # one missing library must not cost the others
                for alias in node.names:
                    yield Statement(statement.cell, ast.copy_location(ast.Import([alias]), node))
            elif not isinstance(node, ast.Pass):
                yield statement
        statements = self.document.statements
        for name in sorted(_hidden_builtins(statements)):
            uncover = f"if not hasattr({name}, '__call__'): del {name}"
            yield Statement(statements[-1].cell, ast.parse(uncover).body[0])

    def remark(self, note: Note) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def pass_over(self, node: ast.stmt, note: Note) -> None:
        self.remark(note)
        if name := syntax.bound_name(node):
            self.lost[name] = note

    def locate(self, frames: list[tuple[str, int]]) -> list[Location]:
        """Frames as the sandbox reported them; those in helper modules have no text."""
        return [
            self.document.locate(self.cells[file], line)
            if file in self.cells
            else Location(file=file.replace("\\", "/").rpartition("/")[2], line=line)
            for file, line in dict.fromkeys(frames)
        ]
