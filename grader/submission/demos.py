"""Finds the top-level statements that no task seems to need, so that slow ones can be left out."""

import ast
from collections.abc import Collection, Sequence

from grader.submission.document import Statement
from grader.submission.syntax import bound_name

_SLOW = (ast.Call, ast.For, ast.While, ast.comprehension)
# With these, a statement can change anything without naming it.
_FAR_REACHING = {"sys", "get_ipython", "globals", "exec", "setattr", "open"}


def find_demos(statements: Sequence[Statement], tasks: Collection[str]) -> set[int]:
    """The positions of statements that might be slow, and that name nothing which a task uses."""
    defined = {bound_name(s.node) for s in statements if s.is_definition}
    if not defined >= set(tasks):  # checks of a variable may read any of the others too
        return set()
    parts = [list(ast.walk(statement.node)) for statement in statements]
    aliases = [[part for part in nodes if isinstance(part, ast.alias)] for nodes in parts]
    imported = {(a.asname or a.name).partition(".")[0] for found in aliases for a in found}
    bound = [s.usage.binds | s.usage.binds_later for s in statements]
    variables = set().union(*bound) - defined - imported
    needed, shared, kept = set(tasks), set(_FAR_REACHING), set[int]()
    size = 0
    while size != (size := len(needed) + len(shared) + len(kept)):
        shared |= needed & variables  # merely to name one of these may be to change it
        for index, statement in enumerate(statements):
            names = statement.usage.names | bound[index]
            if statement.is_definition:
                name = str(bound_name(statement.node))
                if name in needed:
                    needed |= names
                if ((bound[index] if name in needed else names) - {name}) & shared:
                    shared.add(name)
            elif (bound[index] | statement.usage.stores) & needed or names & shared:
                kept.add(index)
                needed |= names
    return {
        index
        for index, statement in enumerate(statements)
        if not (index in kept or statement.is_definition or aliases[index])
        and any(isinstance(part, _SLOW) for part in parts[index])
    }
