"""A `.py` file or a notebook, as cells and top-level statements."""

import ast
import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from grader.result import Cell, Location, Note
from grader.submission import magics, syntax, text_notebooks
from grader.submission.names import Usage, nodes_in, usage_of
from grader.submission.notebook import Unreadable, read_cells

MOST_CODE_CHARACTERS = 1_000_000
# Browsers and editors append `.json` or `.txt`.
_CODE_FILE = re.compile(r"\.(py|ipynb)( ?\(\d+\))?(\.(json|txt|py|ipynb))?$", re.IGNORECASE)
_BIND_ANYTHING = {"get_ipython", "exec", "globals", "locals", "vars", "setattr", "__import__"}
_DECLARED_ENCODING = re.compile(rb"(?:.*\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)")


@dataclass(frozen=True)
class Statement:
    cell: Cell
    node: ast.stmt

    @cached_property
    def usage(self) -> Usage:
        return usage_of(self.node)

    @cached_property
    def parts(self) -> list[ast.AST]:
        return nodes_in(self.node)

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
        """The statement behind each top-level name, passing over demos' values and stray stubs."""
        found: dict[str, Statement] = {}
        for statement in self.statements:
            name = syntax.bound_name(statement.node)
            if not name:
                continue
            is_redone = (
                statement.is_definition and found.get(name, statement).cell is statement.cell
            )
            if is_redone or _is_written(statement) or not _is_written(found.get(name)):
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

    def may_supply(self, tasks: Collection[str]) -> list[str]:
        """The tasks that it may get in some other way, such as an import, a branch or `%run`."""
        others = [s for s in self.statements if syntax.bound_name(s.node) not in tasks]
        if any(statement.usage.names & _BIND_ANYTHING for statement in others):
            return list(tasks)
        return [task for task in tasks if any(other.usage.may_bind(task) for other in others)]

    def mentions(self, pattern: str) -> bool:
        return any(re.search(pattern, cell.source) for cell in self.cells if cell.kind == "code")

    @cached_property
    def calls_ipython(self) -> bool:
        """Whether a shell must stand ready before the first statement."""
        if self.is_notebook and self.mentions(r"display_id|DisplayHandle"):
            return True
        return self.mentions(r"get_ipython|[%!?]|^\s*(cd|run|timeit|env|mkdir|pylab) ") and any(
            getattr(part, "id", getattr(part, "attr", None)) == "get_ipython"
            for statement in self.statements
            for part in statement.parts
        )


def _is_written(statement: Statement | None) -> bool:
    return bool(statement and statement.is_definition and not syntax.is_stub(statement.node))


def is_code_file(path: str) -> bool:
    return bool(_CODE_FILE.search(path))


def may_hold_code(path: str) -> bool:
    return is_code_file(path) or text_notebooks.is_markdown(path)


def read_document(path: str, content: bytes) -> Document:
    """Raises `Unreadable`, with the cause, for a file that holds no code to run."""
    return read_documents(path, content)[0]


def read_documents(path: str, content: bytes) -> list[Document]:
    """An exported notebook is read twice: as the notebook that it was, and as plain Python."""
    text = decoded(content)
    if not text.strip():
        raise Unreadable("it is empty")
    if path.lower().endswith((".ipynb", ".json")) or re.match(r'\s*\{\s*"', text):
        return [parse_cells(path, read_cells(text))]
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    is_short = len(text) <= MOST_CODE_CHARACTERS
    cells = text_notebooks.cells_in(path, text) if is_short else None
    documents = [] if cells is None else [parse_cells(path, cells)]
    if not (documents and text_notebooks.is_markdown(path)):
        documents.append(parse_cells(path, [Cell(number=None, kind="code", source=text)]))
    return documents


def read_module(path: str, content: bytes) -> Document:
    """A helper module, which is plain Python and may be empty."""
    source = decoded(content).replace("\r\n", "\n").replace("\r", "\n")
    return parse_cells(path, [Cell(number=None, kind="code", source=source)])


def decoded(content: bytes) -> str:
    declared = _DECLARED_ENCODING.match(content[:400])
    encoding = declared[1].decode() if declared else json.detect_encoding(content)
    try:
        text = content.decode(encoding, "replace")
        if "\ufffd" in text and encoding == "utf-8" and not content.lstrip().startswith(b"{"):
            text = content.decode(_local_encoding(content), "replace")
    except (LookupError, ValueError) as error:
        raise Unreadable(f"its coding line is wrong ({error})") from None
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise Unreadable("it is not plain text (a PDF, a word processor's file or an archive?)")
    return text


def _local_encoding(content: bytes) -> str:
    """As an editor on Windows may save it. Only the lines beyond ASCII can tell."""
    import chardet

    sample = b"\n".join(line for line in content.splitlines() if not line.isascii())
    try:
        found = chardet.detect(sample, compat_names=False)
    except TypeError:  # Colab's chardet 5 has only the narrower names
        found = chardet.detect(sample)
    return found["encoding"] or "utf-8"


def parse_cells(path: str, cells: list[Cell]) -> Document:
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
        nodes = magics.simplified(nodes, is_cell=cell.number is not None)
        document.statements += [Statement(cell, node) for node in nodes]
    return document
