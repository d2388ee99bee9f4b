"""The `reference` fixture where the solutions are present."""

import contextlib
import copy
import functools
import inspect
import pickle
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from grader.checks.inside import Inside
from grader.judge.answers.calls import CallCache
from grader.sandbox.protocol.values import NotData, Packer

MOST_REMEMBERED_BYTES = 32 << 20


class Reference:
    """Exposes the reference's names, and caches each function's results across submissions."""

    def __init__(self, names: dict[str, Any], module: object) -> None:
        self._names, self._module = names, module
        self._cache = CallCache({}, MOST_REMEMBERED_BYTES)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self._names:
            raise AttributeError(f"neither reference.py nor oracle.py defines {name!r}")
        value = self._names[name]
        if inspect.isfunction(value):
            value = functools.wraps(value)(functools.partial(self._call, name, value))
            setattr(self, name, value)
        return value

    def __inside__(self, function: Inside, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """It works on copies of the arguments, as it does in a student's process."""
        args, kwargs = copy.deepcopy((args, kwargs))
        bound = functools.partial(function.function, self._module)
        return self._call(function.key, bound, *args, **kwargs)

    def _call(self, name: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        packer = Packer()
        try:
            key = self._cache.key(msgspec.msgpack.encode(packer.pack([name, args, kwargs or None])))
        except NotData:
            return function(*args, **kwargs)
        if packer.generators:
            return function(*args, **kwargs)
        if key in self._cache.entries:
            return pickle.loads(self._cache.entries[key])
        value = function(*args, **kwargs)
        value = list(value) if isinstance(value, Iterator) else value
        # A pickle keeps every type. This one is the course's own, and never leaves the process.
        with contextlib.suppress(pickle.PickleError, TypeError, AttributeError):
            self._cache.keep(key, pickle.dumps(value))
        return value
