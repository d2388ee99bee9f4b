"""Code as the tokens of its syntax tree, which renaming, comments and layout cannot change."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from grader.result import Cell
from grader.submission import syntax

_BUILTINS = frozenset(vars(builtins))
_IGNORED_FIELDS = {"ctx", "annotation", "returns", "type_comment", "type_params"}
_SAME_AS = {"AnnAssign": "Assign", "Tuple": "List"}


class Passage(NamedTuple):
    """One top-level statement. Passages are compared apart, so their order does not matter."""

    cell: Cell
    lines: range
    tokens: list[str]
    token_lines: list[int]


def passages(cells: Iterable[Cell]) -> Iterator[Passage]:
    for cell in cells:
        if cell.kind == "code":
            statements, _ = syntax.parse(cell.source, is_cell=cell.number is not None)
            for statement in statements:
                lines = range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
                yield Passage(cell, lines, *_tokens(statement))


def _tokens(statement: ast.stmt) -> tuple[list[str], list[int]]:
    tokens, lines = [], []
    line = statement.lineno
    pending: list[object] = [statement]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += reversed(node)
        elif isinstance(node, ast.AST) and (token := _token(node)):
            line = getattr(node, "lineno", line)
            tokens.append(token)
            lines.append(line)
            pending += [getattr(node, field) for field in _fields(node._fields)]
    return tokens, lines


@cache
def _fields(fields: tuple[str, ...]) -> list[str]:
    return [field for field in reversed(fields) if field not in _IGNORED_FIELDS]


def _token(node: ast.AST) -> str:
    """The node's token, or nothing if the node can come and go without changing the answer."""
    match node:
        case ast.Name(id=name):
            return name if name in _BUILTINS else "name"
        case ast.Attribute(value=ast.Name(id="self")):
            return "self."
        case ast.Attribute(attr=name):
            return f".{name}"  # a library's names are not the student's to change
        case ast.Constant(value=value):
            return "text" if isinstance(value, str | bytes) else "literal"
        case ast.Expr(value=ast.Constant() | ast.Call(func=ast.Name(id="print"))):
            return ""
        case ast.Import() | ast.ImportFrom() | ast.Pass():
            return ""
    kind = type(node).__name__
    return _SAME_AS.get(kind, kind)
