"""Derives from the reference the answers that are right, but break one side rule."""

import copy
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.checks.declarations import Mistake

LEAST_KEPT = 0.7
Bend = Callable[[Any], Any]


def near_misses(task: str, right: Callable[..., Any] | None) -> Iterator[Mistake]:
    """Each one's message says what it does. A task that is a variable has none."""
    if not (inspect.isfunction(right) or inspect.isclass(right)):
        return
    for name, words, bend, spoils in (
        ("changes-argument", "changes its argument", lambda result: result, True),
        ("extra-axis", "adds an axis of length 1", _with_an_axis, False),
        ("whole-floats", "gives whole floats for integers", _as_floats, False),
    ):
        bent = _bent_class if inspect.isclass(right) else _bent_function
        yield Mistake(task, name, words, bent(right, bend, spoils), keeps=LEAST_KEPT)


def _bent_function(right: Any, bend: Bend, spoils: bool) -> Callable[..., Any]:
    def function(*args: Any, **kwargs: Any) -> Any:
        own = [copy.copy(arg) if type(arg) is np.ndarray else arg for arg in args]
        result = right(*own, **kwargs)
        for array in (arg for arg in args if spoils and type(arg) is np.ndarray):
            array[...] = np.zeros_like(array)
        return bend(result)

    return function


def _bent_class(right: Any, bend: Bend, spoils: bool) -> type:
    """A subclass that bends what a check calls or reads, but not what its own methods do."""
    depth = 0

    def method(inner: Callable[..., Any]) -> Callable[..., Any]:
        def outer(*args: Any, **kwargs: Any) -> Any:
            nonlocal depth
            depth += 1
            try:
                call = inner if depth > 1 else _bent_function(inner, bend, spoils)
                return call(*args, **kwargs)
            finally:
                depth -= 1

        return outer

    def read(self: Any, name: str) -> Any:
        value = right.__getattribute__(self, name)
        is_fitted = name.endswith("_") and not name.startswith("_")
        return bend(value) if is_fitted and not depth else value

    members = inspect.getmembers_static(right, inspect.isfunction)
    methods = {name: method(member) for name, member in members if not name.startswith("_")}
    return type(right.__name__, (right,), methods | {"__getattribute__": read})


def _with_an_axis(value: Any) -> Any:
    is_flat = type(value) is list and value and all(_is_number(item) for item in value)
    if type(value) in (tuple, list) and not is_flat:
        return type(value)(map(_with_an_axis, value))
    if is_flat or _is_number(value) or (type(value) is np.ndarray and value.ndim == 1):
        return np.asarray(value)[..., None]
    return value


def _as_floats(value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)(map(_as_floats, value))
    if type(value) is np.ndarray and value.dtype.kind in "iu":
        return value.astype(float)
    return float(value) if _is_number(value) and abs(value) < 2**53 else value


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)
