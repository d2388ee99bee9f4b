"""Rewrites a student's code so that the sandbox sees what it calls, and what it passes on."""

import ast
from typing import TypeVar

CALLED, PASSED = "__called__", "__passed__"  # built-in names, which the sandbox supplies
_CALL_THEIR_FIRST = ("map", "starmap", "reduce", "apply", "defaultdict")  # even if it is a class
Tree = TypeVar("Tree", bound=ast.AST)


def with_watched_calls(tree: Tree) -> Tree:
    """`f(x)` becomes `__called__(f)(__passed__(x))`. The tree is changed in place."""
    for call in [node for node in ast.walk(tree) if isinstance(node, ast.Call)]:
        calls_first = getattr(call.func, "id", getattr(call.func, "attr", "")) in _CALL_THEIR_FIRST
        call.func = _through(CALLED, call.func)
        call.args = [_passed(a, calls_first and not n) for n, a in enumerate(call.args)]
        for keyword in call.keywords:
            keyword.value = _passed(keyword.value)
    return tree


def _passed(argument: ast.expr, is_called: bool = False) -> ast.expr:
    watcher = CALLED if is_called else PASSED
    return (
        _through(watcher, argument) if isinstance(argument, ast.Name | ast.Attribute) else argument
    )


def _through(watcher: str, value: ast.expr) -> ast.expr:
    name = ast.copy_location(ast.Name(watcher, ast.Load()), value)
    return ast.copy_location(ast.Call(name, [value], []), value)
