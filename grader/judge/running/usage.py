"""Reads from a check's source what it will do with a value that a solution is about to give it.

By the time that the check shows it, an iterator has been drained, or a change has gone to a copy.
The source is the same for every student and for the reference, so they are all treated alike.
"""

import ast
import builtins
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy as np
from msgspec import Struct

from grader.judge.running import flow
from grader.judge.running.flow import Node
from grader.sandbox.protocol.values import is_data
from grader.submission.effects import CHANGING_METHODS

# PyTorch's end in an underscore. On a variable, `remove` may be there for the error that it raises.
_CHANGING_METHOD = re.compile(rf".*\.({CHANGING_METHODS}|fill|put|resize|\w*[a-z]_)|.*\..*\.remove")
_CHANGES_ITS_FIRST = re.compile(
    r"(np|numpy|random|rng|heapq)\.(.*shuffle|copyto|fill_diagonal|heappush)|(.*\.)?init\.\w+_"
)
_MAY_STOP_EARLY = re.compile(r"(itertools\.)?(iter|islice|takewhile|zip)")


class ResultUse(Struct, frozen=True):
    needs_an_iterator: bool = False  # a list would not do
    may_stop_early: bool = False
    lost_change: str = ""  # a statement that changes the value, which is then never read
    is_returned: bool = False

    def is_lazy(self, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None) -> bool:
        """A random generator of the check's advances only by the draws made during the call."""
        if self.needs_an_iterator or not self.may_stop_early:
            return self.needs_an_iterator
        return np.random.Generator not in map(type, (*args, *(kwargs or {}).values()))

    def refuse_lost_change(self, value: Any) -> None:
        if self.lost_change and is_data(value):
            raise TypeError(
                f"`{self.lost_change}` changes only the check's copy, which the solution never "
                "sees. To change the real data, use a function with @inside."
            )


# By the code's id, since to hash it takes longer than a call. It is kept, so that the id stays its.
_known: dict[tuple[int, int, type], tuple[CodeType, ResultUse]] = {}


def usage(kind: type) -> ResultUse:
    """Of the expression that the course's code is evaluating, if it is of this kind."""
    if len(_known) > 10_000:
        _known.clear()
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__name__", "").startswith("grader."):
        frame = frame.f_back
    while frame:
        code = frame.f_code
        if (key := (id(code), frame.f_lasti, kind)) not in _known:
            _known[key] = code, _usage_at(code, frame.f_lasti, kind)
        found = _known[key][1]
        if not found.is_returned:
            return found
        frame, kind = frame.f_back, ast.Call
    return ResultUse()


def position(code: CodeType, offset: int) -> tuple[int | None, ...]:
    """Python moves a frame's instruction as it optimises, but not that instruction's position."""
    return next(islice(code.co_positions(), offset // 2, None))


def _usage_at(code: CodeType, offset: int, kind: type) -> ResultUse:
    path = Path(code.co_filename)
    if not (path.match("exercises/*/*.py") or path.match("solutions/*/*.py")) or not path.is_file():
        return ResultUse()
    line, end_line, column, end_column = position(code, offset)
    node = flow.expressions(path.read_bytes()).get((kind, end_line, end_column))
    if node is None or (line, column) < (node.lineno, node.col_offset):
        return ResultUse()
    if hasattr(builtins, _called(node)):  # as in `list(map(student.f, cases))`
        return ResultUse()
    uses = flow.uses(node)
    is_once = len(uses) == 1 and _loops(uses[0]) <= _loops(node)
    return ResultUse(
        needs_an_iterator=any(map(_needs_an_iterator, uses)),
        may_stop_early=is_once and _may_stop_early(uses[0]),
        lost_change=_lost_change(node),
        is_returned=is_once and isinstance(uses[0].parent, ast.Return | ast.Lambda),
    )


def _loops(node: Node) -> set[Node]:
    return {outer for outer in flow.repeats(node) if not isinstance(outer, ast.FunctionDef)}


def _called(node: Node) -> str:
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def _needs_an_iterator(use: Node) -> bool:
    match use.parent:
        case ast.Call(ast.Name("next"), [first, *_]):
            return first is use
        case ast.Attribute(attr=name):
            return not hasattr(list, name)
    return isinstance(use.parent, ast.withitem)


def _may_stop_early(use: Node) -> bool:
    match use.parent:
        case ast.Call(ast.Name("enumerate")):
            return _may_stop_early(use.parent)
        case ast.Call(keywords=[]):
            return bool(_MAY_STOP_EARLY.fullmatch(_called(use.parent)))
        case ast.For():
            return any(isinstance(node, ast.Break) for node in ast.walk(use.parent))
    return False


def _lost_change(node: Node) -> str:
    statements = {part: flow.statement_of(part) for part in _parts(node, set())}
    changes = [statement for part, statement in statements.items() if _is_changed(part)]
    last = max(changes, key=lambda statement: statement.lineno, default=None)
    if last is None or any(map(_expects_an_error, flow.around(last))):
        return ""
    for part, statement in statements.items():
        is_over = statement.lineno < last.lineno and flow.repeats(part) <= flow.repeats(node)
        if statement not in changes and not (is_over and _is_only_looked_at(part)):
            return ""
    return ast.unparse(last)[:80]


def _parts(node: Node, seen: set[Node]) -> Iterator[Node]:
    """The uses of the value, and of its items, its attributes and what its methods return."""
    for use in flow.uses(node):
        inner = [] if use in seen or _is_changed(use) else _leads_to(use)
        seen.add(use)
        yield from (part for each in inner for part in _parts(each, seen)) if inner else [use]


def _leads_to(use: Node) -> list[Node]:
    match use.parent:
        case ast.For(target, items) if items is use:
            names = [name for name in ast.walk(target) if isinstance(name, ast.Name)]
            return [read for name in names for read in flow.reads(name)]
        case ast.Attribute(whole) | ast.Subscript(whole) | ast.Call(whole) if whole is use:
            return [next(flow.around(use))]
    return []


def _is_changed(part: Node) -> bool:
    call = part.parent
    if isinstance(call, ast.Call) and isinstance(next(flow.around(call)), ast.Expr):
        if part is call.func:
            in_place = any(keyword.arg == "inplace" for keyword in call.keywords)
            return in_place or bool(_CHANGING_METHOD.fullmatch(_called(call)))
        return part in call.args[:1] and bool(_CHANGES_ITS_FIRST.fullmatch(_called(call)))
    is_target = isinstance(getattr(part, "ctx", None), ast.Store | ast.Del)
    return is_target and (not isinstance(part, ast.Name) or isinstance(call, ast.AugAssign))


def _is_only_looked_at(part: Node) -> bool:
    """Any other use may keep the value under another name."""
    return any(
        isinstance(outer, ast.Assert) or _called(outer) in ("len", "expect", "require")
        for outer in flow.around(part)
    )


def _expects_an_error(node: Node) -> bool:
    is_raises = isinstance(node, ast.With) and "raises" in ast.unparse(node.items[0]).lower()
    return is_raises or isinstance(node, ast.Try)
