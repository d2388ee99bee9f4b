"""Guesses, from names alone, which top-level statements the tasks depend on.

Code can always change things in ways that no name shows. So a guess may save time, but when marks
are missing, whatever was left out on its word and could be the cause is run after all.
"""

import ast
from collections.abc import Collection, Sequence
from functools import cached_property

from grader.submission import effects
from grader.submission.document import Statement
from grader.submission.syntax import bound_name

_SLOW = (ast.Call, ast.For, ast.While, ast.comprehension)


class Dependencies:
    """`names` are those that the tasks may read, and `needed` the statements that may set them."""

    def __init__(self, statements: Sequence[Statement], tasks: Collection[str]) -> None:
        self._statements = statements
        self._bound = [s.usage.binds | s.usage.binds_later for s in statements]
        self.imported = {name for s in statements if s.is_import for name in s.usage.binds}
        self._defined = {bound_name(s.node) for s in statements if s.is_definition}
        self._is_complete = self._defined >= set(tasks)  # a variable's checks may read any other
        self._read = read_by(statements, *tasks)
        variables = effects.variables_in(statements, self.imported)
        # Whether the tasks are built of functions, imports and constants alone.
        self.is_self_contained = self._is_complete and variables.isdisjoint(self._read)
        self._note_effects()
        self.names, self.needed = set(tasks), set[int]()
        self._shared = set(effects.FAR_REACHING)  # merely to name one of these may be to change it
        size = 0
        while size != (size := len(self.names) + len(self._shared) + len(self.needed)):
            self._shared |= self.names & variables
            for index, statement in enumerate(statements):
                self._follow(index, statement)

    def _note_effects(self) -> None:
        statements, alone, imported = self._statements, self.is_self_contained, self.imported
        self._named = [s.usage.names - effects.harmless_in(s, alone) for s in statements]
        self._changed = [
            effects.changed_in_place_by(s, imported) if s.is_definition else set()
            for s in statements
        ]
        self._settings = [effects.libraries_set_by(s, alone) & imported for s in statements]
        own = set().union(*self._bound) - imported
        self._registered = {n for n, s in enumerate(statements) if effects.is_registered(s, own)}
        used = (effects.members_used_by(statements[n], imported) for n in self.of_tasks())
        members = self._read.union(*used)
        self._patches = [effects.may_replace(s, members) for s in statements]

    def _follow(self, index: int, statement: Statement) -> None:
        usage, bound = statement.usage, self._bound[index]
        names = self._named[index] | bound
        sets = self._patches[index] or any(map(self._is_felt, self._settings[index]))
        if statement.is_definition:
            name = str(bound_name(statement.node))
            if name in self.names or index in self._registered:
                self.names |= names
            # What a task only reads is not changed by calling it.
            reaches = bound | (names & self._defined) if name in self.names else names
            if (reaches - {name}) & self._shared or self._changed[index] & self.names or sets:
                self._shared.add(name)
                if getattr(statement.node, "decorator_list", None):  # `@interact` calls it at once
                    self._registered.add(index)
                    self.names |= names
        elif usage.has_star or (bound | usage.stores) & self.names or names & self._shared or sets:
            self.needed.add(index)
            self.names |= names
        if index in self.needed or bound_name(statement.node) in self.names:
            self.names |= usage.names

    def _is_felt(self, library: str) -> bool:
        """Whether its settings may reach a task. In `seed(0)`, no name shows the library."""
        return (
            library in self.names or library == "warnings" or bool(effects.SETTING.match(library))
        )

    def matters(self, index: int) -> bool:
        statement = self._statements[index]
        is_needed = bound_name(statement.node) in self.names or index in self.needed
        return is_needed or not self._is_complete

    def of_tasks(self) -> list[int]:
        """The positions of the statements that the tasks themselves are built from."""
        usages = enumerate(statement.usage for statement in self._statements)
        return [index for index, usage in usages if (usage.binds | usage.stores) & self._read]

    @cached_property
    def spare(self) -> set[int]:
        """The positions of all that the tasks can do without."""
        return {n for n in range(len(self._statements)) if not self.matters(n)} - self._registered

    @cached_property
    def demos(self) -> set[int]:
        """The positions of statements that might be slow, and on which no task depends."""
        found = set()
        for index, statement in enumerate(self._statements):
            if not (self.matters(index) or statement.is_definition):
                kinds = set(map(type, statement.parts))
                found |= {index} if kinds & set(_SLOW) and ast.alias not in kinds else set()
        return found


def only_called(statements: Sequence[Statement], names: Collection[str]) -> set[str]:
    """Those of these names that the definitions use, and only ever by calling them."""
    definitions = [statement for statement in statements if statement.is_definition]
    parts = (part for statement in definitions for part in statement.parts)
    callees = {part.func for part in parts if isinstance(part, ast.Call)}
    uses = [name for s in definitions for name in s.usage.later if name.id in names]
    return {name.id for name in uses} - {name.id for name in uses if name not in callees}


def read_by(statements: Sequence[Statement], *tasks: str) -> set[str]:
    """The names that a task is built from, directly or through other names."""
    last = {s.node.name: s for s in statements if isinstance(s.node, ast.FunctionDef)}
    statements = [s for s in statements if last.get(getattr(s.node, "name", ""), s) is s]
    names, size = set(tasks), 0
    while size != (size := len(names)):
        for statement in statements:
            if (statement.usage.binds | statement.usage.stores) & names:
                names |= statement.usage.names
    return names
