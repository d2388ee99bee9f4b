"""Follows a value through the source of a check, by way of its variables and helpers."""

import ast
import functools
from collections.abc import Iterator
from typing import Any

Node = Any  # of the syntax tree, with a `parent`
MOST_STEPS = 10  # a helper may call itself
_SCOPES = (ast.FunctionDef, ast.Lambda, ast.Module)
_LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@functools.lru_cache(maxsize=32)
def expressions(source: bytes) -> dict[tuple[Any, ...], Node]:
    """Each by its kind and the line and column of its end, on which all Pythons agree."""
    nodes: list[Node] = [ast.parse(source)]
    for parent in nodes:
        for name in parent._fields:
            value = getattr(parent, name)
            for node in value if type(value) is list else (value,):
                if isinstance(node, ast.AST) and (node._fields or node._attributes):
                    vars(node)["parent"] = parent
                    nodes.append(node)
    return {(type(n), n.end_lineno, n.end_col_offset): n for n in nodes if isinstance(n, ast.expr)}


def around(node: Node) -> Iterator[Node]:
    while node := getattr(node, "parent", None):
        yield node


def statement_of(node: Node) -> Node:
    return next(outer for outer in around(node) if isinstance(outer, ast.stmt))


def repeats(node: Node) -> set[Node]:
    """The loops and functions that may evaluate it more than once."""
    path = [node, *around(node)]
    return {
        outer
        for outer in path
        if isinstance(outer, _LOOPS + _SCOPES)
        and getattr(getattr(outer, "generators", [outer])[0], "iter", None) not in path
    }


def uses(node: Node, steps: int = 0) -> list[Node]:
    """The expressions that stand for this value wherever something is done with it."""
    name = _bound_to(node)
    if steps == MOST_STEPS or not isinstance(name, ast.Name | ast.arg):
        return [node]
    return [use for read in reads(name) for use in uses(read, steps + 1)]


def _bound_to(node: Node) -> Node:
    match node.parent:
        case ast.Assign([target], value) if value is node:
            return target
        case ast.Tuple(items) | ast.List(items):
            match next(around(node.parent)):
                case ast.Assign([ast.Tuple(targets)], value) if value is node.parent:
                    return dict(zip(items, targets, strict=False)).get(node)
                case ast.For(target, items_of) if items_of is node.parent:
                    return target
        case ast.Call(ast.Name(called), arguments) if node in arguments:
            *_, module = around(node)
            for helper in module.body:
                is_plain = isinstance(helper, ast.FunctionDef) and not helper.decorator_list
                if is_plain and helper.name == called:
                    return dict(zip(arguments, helper.args.args, strict=False)).get(node)
    return None


def reads(bound: Node) -> list[Node]:
    """Wherever the variable that is bound here may still hold that value."""
    name = bound.arg if isinstance(bound, ast.arg) else bound.id
    scope = next(outer for outer in around(bound) if isinstance(outer, _SCOPES))
    nodes: list[Node] = list(ast.walk(scope))
    if isinstance(scope, ast.Module) or any(name in getattr(n, "names", ()) for n in nodes):
        return [bound]  # a global, which any code may read
    named = [node for node in nodes if isinstance(node, ast.Name) and node.id == name]
    return [node for node in named if _is_read(node) and not _is_rebound(bound, node, named)]


def _is_read(name: Node) -> bool:
    return isinstance(name.ctx, ast.Load) or isinstance(name.parent, ast.AugAssign)


def _is_rebound(bound: Node, read: Node, named: list[Node]) -> bool:
    """Whether the last binding that surely comes before the read is another, not before this."""
    for outer in around(read):
        block = getattr(getattr(outer, "parent", None), "body", None)
        earlier = block[: block.index(outer)] if isinstance(block, list) and outer in block else []
        sure = [n for n in named if isinstance(n.parent, ast.Assign) and n.parent in earlier]
        if sure := [n for n in sure if not _is_read(n)]:
            last = max(sure, key=lambda n: (n.lineno, n.col_offset))
            is_later = (bound.lineno, bound.col_offset) > (read.lineno, read.col_offset)
            is_earlier = (bound.lineno, bound.col_offset) < (last.lineno, last.col_offset)
            return is_earlier or (is_later and repeats(read) <= repeats(last))
    return False
