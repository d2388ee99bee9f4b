"""Tells the top-level statements that no task can depend on, so that slow ones can be left out."""

import ast
import dis
from collections.abc import Collection, Iterator
from types import CodeType

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_SLOW = (ast.Call, ast.For, ast.While, ast.comprehension)
# With these, a statement can change anything without naming it.
_FAR_REACHING = {"sys", "get_ipython", "globals", "exec", "setattr", "open"}


def find_demos(statements: list[tuple[ast.stmt, CodeType]], tasks: Collection[str]) -> set[int]:
    """Positions of statements that might be slow and surely leave the tasks alone."""
    defined = {node.name for node, _ in statements if isinstance(node, _DEFINITIONS)}
    if not defined >= set(tasks):  # checks of a variable may read any of the others too
        return set()
    names = [set(_global_names(code)) for _, code in statements]
    parts = [list(ast.walk(node)) for node, _ in statements]
    imported = {
        (part.asname or part.name).partition(".")[0]
        for statement in parts
        for part in statement
        if isinstance(part, ast.alias)
    }
    bound = [set(_global_names(code, "STORE")) for _, code in statements]
    for index, (node, _) in enumerate(statements):
        if isinstance(node, ast.ClassDef):  # its body binds the names of its methods
            bound[index] &= {n for p in parts[index] if isinstance(p, ast.Global) for n in p.names}
    variables = set().union(*bound) - defined - imported
    needed, touchy, kept = set(tasks), set(_FAR_REACHING), set[int]()
    while True:
        size = len(needed) + len(touchy) + len(kept)
        touchy |= needed & variables  # merely to name one of these may be to change it
        for index, (node, _) in enumerate(statements):
            if isinstance(node, _DEFINITIONS):
                if node.name in needed:
                    needed |= names[index]
                reaches = bound[index] if node.name in needed else names[index]
                if (reaches - {node.name}) & touchy:
                    touchy.add(node.name)
            elif (
                bound[index] & needed
                or names[index] & touchy
                or _sets_part_of(parts[index], needed)
            ):
                kept.add(index)
                needed |= names[index]
        if size == len(needed) + len(touchy) + len(kept):
            break
    return {
        index
        for index, (node, _) in enumerate(statements)
        if index not in kept
        and not isinstance(node, _DEFINITIONS)
        and any(isinstance(part, _SLOW) for part in parts[index])
        and not any(isinstance(part, ast.alias) for part in parts[index])
    }


def _global_names(code: CodeType, action: str = "") -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname.startswith(action) and step.opname.endswith(("_NAME", "_GLOBAL")):
            yield step.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant, action)


def _sets_part_of(parts: list[ast.AST], names: set[str]) -> bool:
    """As `KNNClassifier.predict = ...` does."""
    targets = (p for p in parts if isinstance(p, ast.Attribute) and isinstance(p.ctx, ast.Store))
    return any(getattr(target.value, "id", None) in names for target in targets)
