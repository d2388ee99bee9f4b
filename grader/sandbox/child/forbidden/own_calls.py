"""Bans on a module, a function or a builtin, which concern the student's own calls alone.

Their code is compiled so that all that it calls, or passes to another function, comes by here.
"""

import ast
import functools
import pkgutil
import sys
from collections.abc import Callable, Collection
from types import BuiltinMethodType, MethodDescriptorType, MethodType, ModuleType
from typing import Any

from grader.submission.watched_calls import CALLED, PASSED, with_watched_calls

_CACHED = type(functools.cache(id))
_CONVERSIONS = ("tolist", "item")  # an array that a check passes must be usable without NumPy


class OwnCalls:
    """Calls `notice` with the name of each banned thing that it is shown."""

    def __init__(self, names: Collection[str], notice: Callable[[str], None]) -> None:
        self._notice = notice
        self._objects: dict[int, tuple[str, object]] = {}  # kept, so that no id is used again
        self._modules: list[str] = []
        self._verdicts: dict[object, str] = {}
        for name in names:
            self._add(name.removeprefix("builtins."), pkgutil.resolve_name(name))

    def _add(self, name: str, value: Any) -> None:
        if not isinstance(value, ModuleType):
            value = getattr(value, "__func__", value)
            self._objects[id(value)] = name, value
            return
        self._modules.append(f"{value.__name__}.")
        for member in set(getattr(value, "__all__", ())) & vars(value).keys():
            if callable(vars(value)[member]):
                self._add(f"{name}.{member}", vars(value)[member])

    def builtins(self) -> dict[str, Any]:
        """What the compiled code needs, if anything is banned."""
        return {CALLED: self.called, PASSED: self.passed} if self._objects or self._modules else {}

    def passed(self, value: Any) -> Any:
        """Notices a banned function that is passed on, as in `map(sorted, rows)`."""
        return self.called(value) if callable(value) and not isinstance(value, type) else value

    def called(self, function: Any) -> Any:
        if not (self._objects or self._modules):
            return function
        if name := self._banned(function):
            self._notice(name)
        return (
            functools.partial(_watched, function)
            if function is eval or function is exec
            else function
        )

    def _banned(self, function: Any) -> str:
        kind = type(function)
        if kind is functools.partial:
            return self._banned(function.func)
        if kind is _CACHED:
            return self._banned(function.__wrapped__)
        if kind is MethodType:
            return self._banned(function.__func__)
        owner = function.__self__ if kind is BuiltinMethodType else None
        if owner is None or isinstance(owner, ModuleType) or id(function) in self._objects:
            return self._look_up(function)
        if id(owner) in self._objects:  # as in `np.add.reduce`
            return self._look_up(owner)
        key = type(owner), function.__name__
        if key not in self._verdicts:
            self._verdicts[key] = self._look_up(getattr(*key, None))
        return self._verdicts[key]

    def _look_up(self, value: Any) -> str:
        is_class = isinstance(value, type)
        if is_class and issubclass(value, BaseException):
            return ""
        for each in value.__mro__ if is_class else (value,):
            if id(each) in self._objects:
                return self._objects[id(each)][0]
        if not self._modules:
            return ""
        owner = value.__objclass__ if type(value) is MethodDescriptorType else value
        module, name = getattr(owner, "__module__", None), getattr(value, "__qualname__", "")
        is_inside = f"{module}.".startswith(tuple(self._modules))
        return f"{module}.{name}" if is_inside and not str(name).endswith(_CONVERSIONS) else ""


def _watched(run: Callable[..., Any], source: Any, *namespaces: Any, **options: Any) -> Any:
    """`eval` or `exec`, with the calls in the text watched too."""
    if isinstance(source, str):
        tree = ast.parse(source.strip() if run is eval else source, "<string>", run.__name__)
        source = compile(with_watched_calls(tree), "<string>", run.__name__)  # type: ignore[call-overload]
    caller = sys._getframe(1)
    return run(
        source, *namespaces or (() if options else (caller.f_globals, caller.f_locals)), **options
    )
