"""A document's top-level statements, compiled one by one so that each can fail alone."""

import __future__

import ast
import copy
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from types import CodeType

from grader.result import Cell, Location, Note, Task
from grader.submission import magics, syntax
from grader.submission.document import Document, Statement
from grader.submission.names import Usage
from grader.submission.watched_calls import with_watched_calls

SHOWN = "__shown__"  # a built-in name, which the sandbox supplies: it keeps `_` and `Out`
READS_ANNOTATIONS = r"annotation|get_type_hints|\.type\b|dispatch|pydantic|InitVar|ClassVar|KW_ONLY"
_READS_OUTPUTS = r"(?<![\w.])(_{1,3}|_\d+|Out|_oh)(?!\w)"
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class AfterError(Enum):
    NEXT_STATEMENT = auto()
    NEXT_CELL = auto()  # as when a notebook is run with errors allowed
    STOP = auto()  # at `sys.exit()` or `raise`, and at no error that the student did not mean


class Repair(Enum):
    """A change to the program that is tried only if marks are missing without it."""

    NAMES = auto()  # give a function or a builtin its name back
    MAGICS = auto()  # leave out `%reset`, and keep what `%%timeit` defines
    COURSE_FILES = auto()  # the course's data and modules replace the submission's copies
    LIBRARIES = auto()  # a library beats a file of the same name
    TOP_FOLDER = auto()  # work in the submission's top folder
    OWN_DATA = auto()  # a copy of the large data, which is otherwise shared and read-only


@dataclass(frozen=True)
class Mode:
    """One way to run a document. The default is the quickest that is right for nearly all."""

    in_full: bool = False  # a file runs as `__main__`, and no demo is left out
    only_needed: bool = False  # all that no task depends on is left out
    after_error: AfterError = AfterError.NEXT_STATEMENT
    helpers_raise: bool = False  # an error in a helper module ends its import
    repairs: frozenset[Repair] = frozenset()
    restored: tuple[str, ...] = ()  # for `Repair.NAMES`
    delayed: tuple[str, ...] = ()  # tasks whose tests wait for work that lies below them


@dataclass(frozen=True)
class Instruction(Statement):
    code: CodeType
    ends_cell: bool
    statement: Statement

    @cached_property
    def usage(self) -> Usage:
        return self.statement.usage  # worked out once for all runs

    @cached_property
    def parts(self) -> list[ast.AST]:
        return self.statement.parts

    @property
    def defines(self) -> bool:
        """Whether it is an import or the binding of one name."""
        return self.is_import or syntax.bound_name(self.node) is not None


def top_level(document: Document, mode: Mode) -> Iterator[Statement]:
    """The statements that run in this mode. Those of the main block count as top-level ones."""
    is_main = mode.in_full or document.is_notebook
    broken = [note.location.cell for note in document.syntax_errors if note.location]
    for statement in document.statements:
        cell, node = statement.cell, statement.node
        if mode.after_error is AfterError.NEXT_CELL and cell.number in broken:
            continue
        magic = magics.magic_of(node) if Repair.MAGICS in mode.repairs else None
        if isinstance(node, ast.If) and syntax.is_main(node):
            nodes = node.body if is_main else node.orelse
        elif magic and magic.discards:
            nodes = magics.code_in(magic, node, document.is_notebook) if magic.body else []
        else:
            nodes = [node]
        for node in nodes:
            if isinstance(node, ast.Import) and len(node.names) > 1:  # one may be missing
                imports = (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
                yield from (Statement(cell, each) for each in imports)
            else:
                yield statement if node is statement.node else Statement(cell, node)


def _name_by_name(node: ast.stmt) -> ast.stmt:
    """`from numpy import NaN, log2` still raises for the name that is gone, but binds the rest."""
    if not isinstance(node, ast.ImportFrom) or len(node.names) < 2 or node.module == "__future__":
        return node

    def guarded(statement: ast.stmt, *otherwise: ast.stmt) -> ast.stmt:
        handler = ast.ExceptHandler(ast.Name("ImportError", ast.Load()), None, list(otherwise))
        return ast.Try([statement], [handler], [], [])

    each = (guarded(ast.ImportFrom(node.module, [n], node.level), ast.Pass()) for n in node.names)
    return ast.fix_missing_locations(ast.copy_location(guarded(node, *each, ast.Raise()), node))


class Program:
    """`file` is what tracebacks call a `.py` file. `watches_calls` is for bans on single calls."""

    def __init__(
        self,
        document: Document,
        mode: Mode = Mode(),  # noqa: B008
        file: str = "",
        watches_calls: bool = False,
    ) -> None:
        self.document, self.mode = document, mode
        self._file, self._watches_calls = file or document.name, watches_calls
        self.cells = {self._file_of(c): c for c in document.cells if c.kind == "code"}
        self._notes = list(document.syntax_errors)
        self._effects: Counter[Note] = Counter()  # later statements that failed for each cause
        self._replaced: dict[str, Note] = {}  # by task
        self.lost = dict(document.lost)  # name -> why its definition did not take effect
        self.bound_by: dict[str, Statement] = {}  # each task's last binding, as seen in a run
        self.instructions: list[Instruction] = []
        self.modules: dict[str, Document] = {}  # the student's other files, by path
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        # Annotations are not evaluated, as from Python 3.14 on, so no mark depends on the version.
        if not (mode.in_full and document.mentions(READS_ANNOTATIONS)):
            self._flags |= _LAZY_ANNOTATIONS
        self._keeps_outputs = document.is_notebook and document.mentions(_READS_OUTPUTS)
        statements = list(top_level(document, mode))
        for statement, following in zip(statements, [*statements[1:], None], strict=False):
            self._add(statement, following is None or following.cell is not statement.cell)

    def _add(self, statement: Statement, ends_cell: bool) -> None:
        cell, node = statement.cell, statement.node
        try:
            body = [self._shown(statement) if ends_cell else node]
            # Only a file's first string is its docstring.
            body[:0] = [ast.copy_location(ast.Pass(), node)] * bool(self.instructions)
            module = ast.Module([*map(_name_by_name, body)], [])
            if self._watches_calls:
                module = with_watched_calls(copy.deepcopy(module))
            if getattr(node, "module", "") == "__future__":
                module = ast.Module([node], [])
            with warnings.catch_warnings(action="ignore"):
                code = compile(module, self._file_of(cell), "exec", self._flags, dont_inherit=True)
        except (SyntaxError, RecursionError, ValueError) as error:
            line = getattr(error, "lineno", None) or node.lineno
            message = f"SyntaxError: {getattr(error, 'msg', 'nested too deeply')}"
            self.pass_over(node, Note(message=message, location=self.document.locate(cell, line)))
        else:
            self._flags |= code.co_flags & _LAZY_ANNOTATIONS
            self.instructions.append(Instruction(cell, node, code, ends_cell, statement))

    def _shown(self, last: Statement) -> ast.stmt:
        """A cell's last value becomes `_`, unless a semicolon hides it."""
        node, source = last.node, last.cell.source
        if not (self._keeps_outputs and isinstance(node, ast.Expr)) or re.search(r";\s*\Z", source):
            return node
        count = [cell for cell in self.cells.values() if cell.source.strip()].index(last.cell) + 1
        call = ast.Call(ast.Name(SHOWN, ast.Load()), [node.value, ast.Constant(count)], [])
        return ast.fix_missing_locations(ast.copy_location(ast.Expr(call), node))

    def _file_of(self, cell: Cell) -> str:
        return self._file if cell.number is None else f"<cell {cell.number}>"

    def imports(self, left_out: Collection[int] = ()) -> set[str]:
        """Dotted names that are imported or `%run`; `from a import b` gives `a` and `a.b`."""
        found = {"IPython"} if self.document.calls_ipython else set()
        pending: list[ast.AST] = [
            i.node for n, i in enumerate(self.instructions) if n not in left_out
        ]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Expr) and (magic := magics.magic_of(node)):
                found |= set(re.findall(r"(\w+)\.py\b", magic.line) * (magic.name == "run"))
            else:
                for part in ("body", "orelse", "handlers", "finalbody"):
                    pending += getattr(node, part, ())
        return found

    def is_leftover_stub(self, statement: Statement) -> bool:
        """Cells run in any order, so a copy of the starter's cell may lie below the answer."""
        name = syntax.bound_name(statement.node) if statement.is_definition else None
        answer = self.document.definitions.get(name or "", statement)
        return answer.cell is not statement.cell and syntax.is_stub(statement.node)

    def is_unwritten(self, task: str) -> bool:
        """Whether the task is still the starter's placeholder, and nothing has added to it."""
        binding = self.bound_by.get(task)
        if binding is None or syntax.bound_name(binding.node) != task:
            return False
        if isinstance(binding.node, ast.FunctionDef) and binding.node.decorator_list:
            return False  # with `singledispatch`, say, the work lies elsewhere
        return syntax.is_stub(binding.node) and not any(
            task in other.usage.stores or _may_add_methods(other, binding)
            for other in self.instructions
        )

    @property
    def notes(self) -> list[Note]:
        """One for each cause."""
        notes = []
        for note in self._notes:
            if count := self._effects[note]:
                more = f"{count} later statement{'s' * (count > 1)} failed for the same reason."
                note = Note(message=f"{note.message}\n{more}", location=note.location)
            notes.append(note)
        return notes

    def remark(self, note: Note) -> None:
        if note not in self._notes:
            self._notes.append(note)

    def pass_over(self, node: ast.stmt, note: Note, cause: Note | None = None) -> None:
        """A statement that fails because of an earlier one only adds to that one's note."""
        if cause in self._notes and cause:
            self._effects[cause] += 1
        else:
            self.remark(note)
        if name := syntax.bound_name(node):
            self.lost[name] = note

    def syntax_error_behind(self, name: str) -> Note | None:
        """The one that cost this name its definition, or its only assignment in a cell."""
        for note in self.document.syntax_errors:
            number = note.location and note.location.cell
            sources = (cell.source for cell in self.cells.values() if cell.number == number)
            parsed = (s for s in self.document.statements if s.cell.number == number)
            is_assigned = any(re.search(rf"(?m)^{name} *=", source) for source in sources)
            if is_assigned and not any(statement.usage.may_bind(name) for statement in parsed):
                return note
        return self.document.lost.get(name)

    def replacements(self, tasks: list[Task]) -> list[Note]:
        """For each failing task that a later cell replaced."""
        return [self._replaced[t.name] for t in tasks if t.name in self._replaced and not t.passed]

    def note_replacement(self, task: str, statement: Statement) -> None:
        earlier = self.bound_by.get(task)
        if earlier is None or not _replaces(statement, earlier):
            return
        first, last = (self.document.locate(s.cell, s.node.lineno) for s in (earlier, statement))
        message = f"`{task}` is defined again here. This replaces the one at {first}."
        self._replaced[task] = Note(message=message, location=last)

    def locate(self, frames: list[tuple[str, int]]) -> list[Location]:
        """Frames as the sandbox reported them. Those in the course's modules have no text."""
        return [self._locate(file.replace("\\", "/"), line) for file, line in dict.fromkeys(frames)]

    def _locate(self, file: str, line: int) -> Location:
        if file in self.cells:
            return self.document.locate(self.cells[file], line)
        for path in sorted(self.modules, key=len, reverse=True):
            if file.endswith(f"/{path}"):
                return self.modules[path].locate(self.modules[path].cells[0], line)
        return Location(file=file.rpartition("/")[2], line=line)

    def holder_of(self, name: str) -> Document:
        """The file that defines this name: the graded one, unless only another does."""
        holders = (d for d in (self.document, *self.modules.values()) if name in d.definitions)
        return next(holders, self.document)

    def place_of(self, name: str) -> Location | None:
        document = self.holder_of(name)
        where = document.definitions.get(name)
        return document.locate(where.cell, where.node.lineno) if where else None


def _replaces(later: Statement, earlier: Statement) -> bool:
    """A copy changes nothing, and a decorator or a subclass may build on the earlier one."""
    new, old = later.node, earlier.node
    if not isinstance(new, ast.FunctionDef | ast.ClassDef) or not earlier.is_definition:
        return False
    builds_on_it = new.decorator_list or new.name in map(ast.unparse, getattr(new, "bases", ()))
    is_later = (later.cell.number or 0) > (earlier.cell.number or 0)
    is_work = not (builds_on_it or syntax.is_stub(old) or syntax.is_stub(new))
    return is_later and is_work and ast.dump(new) != ast.dump(old)


def _may_add_methods(statement: Statement, to: Statement) -> bool:
    """As `setattr`, a magic or a decorator that is given the class can."""
    decorators = getattr(statement.node, "decorator_list", ())
    indirect = decorators or statement.usage.names & {"setattr", "get_ipython"}
    return isinstance(to.node, ast.ClassDef) and bool(indirect) and statement.node is not to.node
