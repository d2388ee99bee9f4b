"""The handle through which a check uses a student's object as if it were here."""

import functools
import sys
from collections.abc import Callable, Iterable
from itertools import islice
from numbers import Number
from types import CodeType, FrameType
from typing import Any

from grader.sandbox.protocol.endpoint import Handle
from grader.sandbox.protocol.operations import OPERATORS, SPECIAL_METHODS

# An operator, the kind of its other operand, and the file and position of the code that uses it.
Place = tuple[str, str, str, object]


class OperatorPlaces:
    """Where a check applies an operator to an object. Only places in `allowed` reach it.

    Where a right answer gives a number, `result == 3` and `result - 3` must not reach an object:
    it would learn the expected value, and could call itself equal. None allows every place.
    """

    def __init__(self, allowed: Iterable[Place] | None = None) -> None:
        self._allowed = None if allowed is None else set(allowed)
        self.used: set[Place] = set()

    def permit(self, place: Place) -> bool:
        self.used.add(place)
        return self._allowed is None or place in self._allowed


class StudentObject(Handle):
    _endpoint: Any

    def __setattr__(self, name: str, value: Any) -> None:
        self._endpoint.operate(self, "__setattr__", _public(name), value)
        self._endpoint.copies.watch(self, name, value)

    def __delattr__(self, name: str) -> None:
        self._endpoint.operate(self, "__delattr__", _public(name))


def _public(name: str) -> str:
    if name.startswith("_"):
        raise AttributeError(f"{name} is private. To reach it, use a function with @inside.")
    return name


@functools.lru_cache(maxsize=256)
def class_with(methods: frozenset[str]) -> type[StudentObject]:
    """Python looks for special methods on the class, so each set of them needs its own."""
    methods |= {"__bool__"} if "__len__" in methods else set()
    specials: dict[str, Any] = {name: _special(name) for name in methods & SPECIAL_METHODS.keys()}
    return type("StudentObject", (StudentObject,), {"__hash__": Handle.__hash__} | specials)


def _special(name: str) -> Callable[..., Any]:
    def method(self: StudentObject, *args: Any) -> Any:
        end, caller = self._endpoint, sys._getframe(1)
        if end.is_open and (
            name not in OPERATORS or end.operators.permit(_place(name, args[0], caller))
        ):
            result = end.operate(self, name, *args)
            return iter(result) if name in ("__iter__", "__reversed__") else result
        if name == "__bool__":
            return True
        if name == "__contains__":
            return args[0] in iter(self)
        return getattr(Handle, name)(self, *args) if name in dir(Handle) else NotImplemented

    return method


def _place(operator: str, operand: object, caller: FrameType) -> Place:
    """Python moves a frame's instruction as it optimises, but not that instruction's position."""
    kinds = {"object": Handle, "number": Number, "text": str}
    kind = next((name for name, kind in kinds.items() if isinstance(operand, kind)), "data")
    code = caller.f_code
    return operator, kind, code.co_filename, _position(code, caller.f_lasti)


def _position(code: CodeType, offset: int) -> object:
    return next(islice(code.co_positions(), offset // 2, None))
