"""Finds code in a test that cannot work outside the student's process."""

import ast
import re
from collections.abc import Collection

from grader.submission.names import root_of

_IN_PROCESS = {
    "globals": "it looks at the notebook's namespace",
    "locals": "it looks at the notebook's namespace",
    "get_ipython": "it uses a magic or a shell command",
    "In": "it reads the notebook's history",
    "Out": "it reads the notebook's history",
    "eval": "it evaluates text as code, which would run a student's text beside the answers",
    "exec": "it evaluates text as code, which would run a student's text beside the answers",
}
_TYPE_TESTS = re.compile(r"isinstance|issubclass|assert_?(not_?)?is_?instance|(assert_?)?raises.*")
_HARMLESS_PATCH = re.compile(r"['\"]sys\.std(out|err)['\"]")


class Unconvertible(Exception):
    """A test cannot become a check. The message is the reason, worded for the report."""


def obstacle_in(
    statement: ast.stmt, free: Collection[str], theirs: Collection[str], classes: Collection[str]
) -> str:
    """Why a statement cannot be converted, or "". `theirs` and `classes` are the student's."""
    for name in sorted(_IN_PROCESS.keys() & free):  # `free` names are defined nowhere
        return _IN_PROCESS[name]
    for node in ast.walk(statement):
        if found := _obstacle(node, theirs, classes):
            return found
    return ""


def _obstacle(node: ast.AST, theirs: Collection[str], classes: Collection[str]) -> str:
    types: list[ast.expr] = []
    match node:
        case ast.Global(names):
            return f"it rebinds the global `{names[0]}`"
        case ast.Attribute(value, attribute) if root_of(value) in theirs:
            if attribute.startswith("_") and attribute != "__name__":
                return f"it reads `{ast.unparse(node)}`, and only public attributes can be read"
            if isinstance(node.ctx, ast.Store):
                return f"it sets `{ast.unparse(node)}` on the student's object"
        case ast.ExceptHandler(type=ast.expr() as caught):
            types = [caught]
        case ast.Call(function, arguments):
            called = ast.unparse(function)
            if re.search(r"\bpatch\b", called) and not _HARMLESS_PATCH.search(ast.unparse(node)):
                return "it patches something, which the student's process would not see"
            if re.search(r"^(inspect|dis)\.|^getsource|^signature$", called):
                return "it inspects the student's code"
            if re.search(r"^(pickle|dill|joblib|marshal)\.loads$", called):
                return "it unpickles, which would run a student's code beside the answers"
            if _TYPE_TESTS.fullmatch(last := called.rpartition(".")[2].lower()):
                types = arguments[:1] if "raises" in last else arguments[1:2]
    for name in (part for kind in types for part in ast.walk(kind) if isinstance(part, ast.Name)):
        if name.id in classes:
            return f"it tests for the class `{name.id}`, which exists only in the student's process"
    return ""
