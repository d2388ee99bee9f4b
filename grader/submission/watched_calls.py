"""Rewrites a student's code so that the sandbox sees what it calls, and what it passes on."""

import ast
from typing import TypeVar

CALLED, PASSED = "__called__", "__passed__"  # built-in names, which the sandbox supplies
Tree = TypeVar("Tree", bound=ast.AST)


def with_watched_calls(tree: Tree) -> Tree:
    """`f(x)` becomes `__called__(f)(__passed__(x))`. The tree is changed in place."""
    for call in [node for node in ast.walk(tree) if isinstance(node, ast.Call)]:
        call.func = _through(CALLED, call.func)
        call.args = [*map(_passed, call.args)]
        for keyword in call.keywords:
            keyword.value = _passed(keyword.value)
    return tree


def _passed(argument: ast.expr) -> ast.expr:
    return (
        _through(PASSED, argument) if isinstance(argument, ast.Name | ast.Attribute) else argument
    )


def _through(watcher: str, value: ast.expr) -> ast.expr:
    name = ast.copy_location(ast.Name(watcher, ast.Load()), value)
    return ast.copy_location(ast.Call(name, [value], []), value)
