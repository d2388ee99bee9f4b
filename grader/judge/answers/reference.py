"""The `reference` fixture: live where the solutions are present, recorded in a handout."""

import contextlib
import functools
import inspect
import pickle
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from grader.errors import NotRecorded
from grader.judge.answers.calls import CallCache, portable, seven_digits
from grader.sandbox.protocol.values import NotData, Packer, Unpacker

MOST_REMEMBERED_BYTES = 32 << 20
_OBJECT = ["object"]  # recorded for a result that is not data
_ABSENT = object()


class Reference:
    """Exposes the reference's names, and caches each function's results across submissions."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._cache = CallCache({}, MOST_REMEMBERED_BYTES)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self._names:
            raise AttributeError(f"neither reference.py nor oracle.py defines {name!r}")
        value = self._names[name]
        if inspect.isfunction(value):
            value = functools.wraps(value)(functools.partial(self._call, name, value))
            setattr(self, name, value)
        return value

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


class RecordedReference:
    """Records the results of `live` in the cache or, without `live`, replays them.

    A function's result is keyed by its name and arguments. An object's is keyed by every step so
    far: `history` holds the key of the latest step, and the object's methods share that list.
    """

    def __init__(
        self, cache: CallCache, live: Any = _ABSENT, name: str = "", history: Any = None
    ) -> None:
        self._cache = cache
        self._live = live
        self._history: list[str] | None = history
        self.__name__ = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._step(name, name, lambda: getattr(self._live, name), is_call=False)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        what = repr(portable([args, kwargs], seven_digits))
        return self._step(what, self.__name__, lambda: self._live(*args, **kwargs), is_call=True)

    def _step(self, what: str, name: str, perform: Callable[[], Any], is_call: bool) -> Any:
        key = self._cache.key(f"{self._history[0] if self._history else self.__name__}/{what}")
        history = self._history or ([key] if is_call else None)
        if history:
            history[0] = key
        value = _ABSENT
        if self._live is not _ABSENT:
            value = perform()
            self._record(key, name, value)
        elif key not in self._cache.entries:
            raise NotRecorded(
                f"recorded.bin has no output of the reference's {name} for these arguments. In a "
                "public check they must not depend on the student's results, nor on any chance "
                "but the `random` fixture's. If a check was "
                "edited, restore it or release the handout again."
            )
        if self._cache.entries[key] == _OBJECT:
            return RecordedReference(self._cache, value, name, history)
        return Unpacker().unpack(self._cache.entries[key])

    def _record(self, key: str, name: str, value: Any) -> None:
        try:
            tree = Packer().pack(value)
        except NotData:
            tree = _OBJECT
        if not self._cache.keep(key, tree):
            raise NotRecorded(
                f"The reference's {name} gave two results for arguments that agree to seven "
                "digits, so a handout cannot tell them apart. Move one call to a hidden check."
            )
