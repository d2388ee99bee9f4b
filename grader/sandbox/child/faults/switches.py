"""Compiles a function once with all of its edits, each behind a switch, so that a try is quick."""

import ast
import builtins
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import length_hint
from typing import Any, NamedTuple

from grader.sandbox.child.faults.functions import OwnFunction

SWITCHES = "__switches__"  # a built-in list. Its first item counts steps, and the rest choose code.
_LOAD, _BELOW = ast.Load(), list[ast.cmpop]([ast.Lt()])


Step = Callable[..., Any]


class Through(NamedTuple):
    """Passes an expression's value through a function. All such edits of it share their code."""

    step: Step
    operand: str = ""  # a variable or an attribute, which is its second argument


@dataclass(eq=False, slots=True)
class Replacement:
    """Replaces an expression or a statement, or else puts a statement `where` it says."""

    at: ast.AST
    new: Any  # an expression, a `Through`, or a list of statements
    where: str = ""  # "before" or "after"


@dataclass(eq=False, slots=True)
class Edit:
    cost: float  # how unlikely it is as the mending of a learner's mistake
    kind: str
    blamed: ast.AST
    changes: list[Replacement]
    function: OwnFunction | None = None
    settings: tuple[tuple[int, Any], ...] = ()  # its switches, and their positions

    @property
    def place(self) -> tuple[str, int]:
        assert self.function
        return self.function.file, self.blamed.lineno  # type: ignore[attr-defined]


class Switchboard:
    def __init__(self, functions: Sequence[OwnFunction], edits: Iterable[Edit]) -> None:
        self._sites: dict[tuple[int, str], tuple[int, list[Any]]] = {}
        self._calls: dict[tuple[int, str], tuple[int, int]] = {}  # its option, and its own switch
        self._switches: list[Any] = [0]
        for edit in edits:
            edit.settings = tuple(pair for change in edit.changes for pair in self._wire(change))
        self._on: Sequence[Edit] = ()
        self._steps, self._allowed = repeat(None), 0
        self.set((), 10**9)
        vars(builtins)[SWITCHES] = self._switches
        for function in functions:
            function.become(self._copy(function.node))

    def _wire(self, change: Replacement) -> list[tuple[int, Any]]:
        """Adds the code for this change, and gives the settings that choose it."""
        if (key := (id(change.at), change.where)) not in self._sites:
            self._sites[key] = self._new_switch(), []
        (number, options), new = self._sites[key], change.new
        if type(new) is not Through:
            options.append(new)
            return [(number, len(options))]
        if (number, new.operand) not in self._calls:
            own = self._new_switch()
            arguments: list[Any] = [change.at, *map(_named, filter(None, [new.operand]))]
            options.append(ast.Call(_switch(own, change.at), arguments, []))
            self._calls[number, new.operand] = len(options), own
        position, own = self._calls[number, new.operand]
        return [(number, position), (own, new.step)]

    def _new_switch(self) -> int:
        self._switches.append(0)
        return len(self._switches) - 1

    def set(self, edits: Sequence[Edit], steps: int) -> None:
        """After so many turns of loops and calls, the code raises `StopIteration`."""
        switches = self._switches
        if edits is not self._on:
            for edit in self._on:
                for number, _ in edit.settings:
                    switches[number] = 0
            for edit in edits:
                for number, position in edit.settings:
                    switches[number] = position
        self._on, self._steps, self._allowed = edits, repeat(None, steps), steps
        switches[0] = self._steps.__next__

    @property
    def steps_taken(self) -> int:
        return self._allowed - length_hint(self._steps)

    @property
    def ran_out(self) -> bool:
        return not length_hint(self._steps)

    def _copy(self, node: Any) -> Any:
        copy: Any = ast.AST.__new__(type(node))
        fields = vars(copy)
        fields.update(vars(node))
        for name in node._fields:
            value = fields.get(name)
            if type(value) is list and value and isinstance(value[0], ast.stmt):
                fields[name] = [part for statement in value for part in self._statements(statement)]
            elif type(value) is list:
                fields[name] = [self._copy(v) if isinstance(v, ast.AST) else v for v in value]
            elif isinstance(value, ast.AST) and value._fields:
                fields[name] = self._copy(value)
        if isinstance(node, ast.For | ast.While | ast.FunctionDef):
            copy.body.insert(0, _step(node))
        if isinstance(node, ast.expr) and (site := self._sites.get((id(node), ""))):
            return _choice(ast.IfExp, site[0], [copy, *site[1]], node)
        return copy

    def _statements(self, node: ast.stmt) -> list[ast.stmt]:
        found = []
        for where in ("before", "", "after"):
            original = [_placed(ast.Pass(), node)] if where else [self._copy(node)]
            if site := self._sites.get((id(node), where)):
                found.append(_choice(ast.If, site[0], [original, *site[1]], node))
            elif not where:
                found += original
        return found


def _choice(kind: Any, number: int, options: list[Any], at: ast.AST) -> Any:
    """Halves the options at each test. The first, which is the student's own, takes only one."""
    switch, here = _switch(number, at), _position(at)

    def among(low: int, high: int) -> Any:
        if high - low == 1:
            return _placed(options[low], at) if low else options[low]
        middle = (low + high) // 2 if low else 1
        test = ast.Compare(switch, _BELOW, [ast.Constant(middle, **here)], **here)
        node = kind(test, among(low, middle), among(middle, high), **here)
        return [node] if kind is ast.If and low else node

    return among(0, len(options))


def _switch(number: int, at: ast.AST) -> Any:
    here = _position(at)
    switches, index = ast.Name(SWITCHES, _LOAD, **here), ast.Constant(number, **here)
    return ast.Subscript(switches, index, _LOAD, **here)


def _named(name: str) -> ast.expr:
    owner, _, last = name.rpartition(".")
    return ast.Attribute(_named(owner), last, _LOAD) if owner else ast.Name(name, _LOAD)


def _step(at: ast.AST) -> ast.stmt:
    return _placed(ast.Expr(ast.Call(_switch(0, at), [], [])), at)  # type: ignore[no-any-return]


def _position(at: Any) -> dict[str, Any]:
    return {"lineno": at.lineno, "end_lineno": at.lineno, "col_offset": 0, "end_col_offset": 0}


def _placed(new: Any, at: ast.AST) -> Any:
    """Gives the new nodes a position, and their loops a count of steps. Old nodes have theirs."""
    position, pending = _position(at), [new]
    while pending:
        node = pending.pop()
        if type(node) is list:
            pending += node
        elif isinstance(node, ast.AST) and "lineno" not in (fields := vars(node)):
            pending += fields.values()
            if node._attributes:
                fields.update(position)
            if type(node) is ast.While or type(node) is ast.For:
                node.body = [_step(at), *node.body]
    return new
