"""Parses what students write: Python, with magics in it and sometimes with syntax errors."""

import ast
import re
import warnings
from typing import NamedTuple

MOST_SYNTAX_ERRORS = 20

_MAGIC = re.compile(r"^\s*(?:%%?\w|!(?!=)|\w+ *= *[%!]\w)", re.MULTILINE)
# IPython takes a cell of one line that starts with a magic's name as that magic.
_WITHOUT_PERCENT = re.compile(
    r"\A(\s*)((?:cd|ls|pip|conda|run|time|timeit|env|mkdir|matplotlib|pylab|load_ext) .*\s*)\Z"
)
_STATEMENT_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_DEFINED = re.compile(r"^[ \t]*(?:def|class)\s+(\w+)", re.MULTILINE)


class SyntaxFault(NamedTuple):
    line: int
    message: str
    names: list[str]  # functions and classes that were lost with the faulty block


def parse(source: str, *, is_cell: bool) -> tuple[list[ast.stmt], list[SyntaxFault]]:
    """The top-level statements that parse, with their line numbers, and a fault for each other one.

    IPython turns magics into calls of `get_ipython()`, as it does in a kernel.
    """
    parsed = [] if is_cell and source.strip() in ("ls", "pwd") else _attempt(source)
    if isinstance(parsed, SyntaxError) and (is_cell or _MAGIC.search(source)):
        source = _through_ipython(source)
        parsed = _attempt(source)
    lines = source.split("\n")
    faults: list[SyntaxFault] = []
    while isinstance(parsed, SyntaxError):
        line = min(max(parsed.lineno or 1, 1), len(lines))
        start, end = _block_at_fault(lines, line)
        if len(faults) == MOST_SYNTAX_ERRORS or not parsed.lineno:
            start, end = (start if parsed.lineno else 0), len(lines)
        names = _DEFINED.findall("\n".join(lines[start:end]))
        line = min(line, end)  # an unfinished statement is often reported after its end
        faults.append(SyntaxFault(line, f"{type(parsed).__name__}: {parsed.msg}", names))
        lines[start:end] = [""] * (end - start)
        parsed = _attempt("\n".join(lines)) if len(faults) <= MOST_SYNTAX_ERRORS + 1 else []
    return parsed, faults


def _attempt(source: str) -> list[ast.stmt] | SyntaxError:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError, ValueError):
        return SyntaxError("the code is nested too deeply, or is not text")


def _through_ipython(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    # IPython drops leading blank lines, which would shift every line number.
    blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
    cell = _WITHOUT_PERCENT.sub(r"\1%\2", source)
    try:
        python: str = TransformerManager().transform_cell(cell)  # type: ignore[no-untyped-call]
    except Exception:  # its tokeniser gives up on some broken code; the parser then names the line
        return source
    return "\n" * blank_lines + python


def _block_at_fault(lines: list[str], line: int) -> tuple[int, int]:
    """The range of lines of the top-level statement that holds a syntax error."""
    starts = [
        index
        for index, text in enumerate(lines)
        if _STATEMENT_START.match(text) and not (index and lines[index - 1].startswith("@"))
    ]
    candidates = [0, *(start for start in starts if 0 < start < line)]
    # An unfinished statement is often reported on the first line of the next one.
    for start in reversed(candidates[-8:]):
        if not isinstance(_attempt("\n".join(lines[:start])), SyntaxError):
            break
    if start != candidates[-1] == line - 1:
        return start, candidates[-1]
    return start, next((later for later in starts if later >= line), len(lines))


def is_stub(node: ast.stmt) -> bool:
    """Whether a definition holds nothing but the starter's placeholder."""
    if isinstance(node, ast.ClassDef):
        methods = functions_of(node)
        own = [method for method in methods if method.name != "__init__"]
        return all(map(is_stub, own)) and (bool(own) or not (node.bases or methods))
    if isinstance(node, ast.FunctionDef):
        return all(map(_is_placeholder, node.body))
    return isinstance(node, ast.Assign | ast.AnnAssign) and _is_constant(node.value, Ellipsis)


def _is_placeholder(node: ast.stmt) -> bool:
    if isinstance(node, ast.Raise):
        raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
        return isinstance(raised, ast.Name) and raised.id == "NotImplementedError"
    return isinstance(node, ast.Pass) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def _is_constant(node: ast.expr | None, value: object) -> bool:
    return isinstance(node, ast.Constant) and node.value is value


def bound_name(node: ast.stmt) -> str | None:
    """The one name that a top-level definition or plain assignment binds."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def functions_of(definition: ast.stmt) -> list[ast.FunctionDef]:
    """A function itself, or the methods of a class."""
    members = definition.body if isinstance(definition, ast.ClassDef) else [definition]
    return [member for member in members if isinstance(member, ast.FunctionDef)]


def always_raises(node: ast.stmt) -> bool:
    """`raise` and `assert False`, which notebooks use to keep Run All from their drafts."""
    if isinstance(node, ast.Assert):
        return isinstance(node.test, ast.Constant) and not node.test.value
    return isinstance(node, ast.Raise) and not _is_placeholder(node)


def is_main(node: ast.stmt) -> bool:
    """Whether this is `if __name__ == "__main__":`."""
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
        case ast.If(ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")])):
            return True
    return False
