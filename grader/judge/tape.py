"""Records what the public checks ask of the reference, so that a handout can answer without it."""

import hashlib
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from grader.errors import CourseError
from grader.sandbox.wire import NotData, Packer, Unpacker

_OBJECT = ["object"]  # stands for a result that is not data
_ABSENT = object()


class NotRecorded(CourseError):
    """A check asks for something that a recording cannot give."""


class Taped:
    """With `live` it records into `tape`; without, it plays the tape back.

    A function's result is found by its name and arguments. An object's is found by all that has
    been done to it, which `history` holds and shares with its methods.
    """

    def __init__(
        self, tape: dict[str, Any], live: Any = _ABSENT, name: str = "", history: Any = None
    ) -> None:
        self._tape = tape
        self._live = live
        self._history: list[str] | None = history
        self.__name__ = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._step(name, name, lambda: getattr(self._live, name), is_call=False)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        what = repr(portable([args, kwargs]))
        return self._step(what, self.__name__, lambda: self._live(*args, **kwargs), is_call=True)

    def _step(self, what: str, name: str, perform: Callable[[], Any], is_call: bool) -> Any:
        past = self._history[0] if self._history else self.__name__
        key = hashlib.sha256(f"{past}/{what}".encode()).hexdigest()[:20]
        history = self._history or ([key] if is_call else None)
        if history:
            history[0] = key
        value = _ABSENT
        if self._live is not _ABSENT:
            value = perform()
            self._record(key, name, value)
        elif key not in self._tape:
            raise NotRecorded(
                f"recorded.bin has no output of the reference's {name} for these arguments. In a "
                "public check they must not depend on the student's results, nor on any chance "
                "but the `random` fixture's. If a check was "
                "edited, restore it or release the handout again."
            )
        if self._tape[key] == _OBJECT:
            return Taped(self._tape, value, name, history)
        return Unpacker().unpack(self._tape[key])

    def _record(self, key: str, name: str, value: Any) -> None:
        try:
            tree = Packer().pack(value)
        except NotData:
            tree = _OBJECT
        encode = msgspec.msgpack.encode
        if encode(self._tape.setdefault(key, tree)) != encode(tree):
            raise NotRecorded(
                f"The reference's {name} gave two results for arguments that agree to seven "
                "digits, so a handout cannot tell them apart. Move one call to a hidden check."
            )


def _seven_digits(value: float) -> float:
    with np.errstate(over="ignore"):
        return float(np.float32(round(value, 12)))


def portable(value: Any, rounding: Callable[[float], float] = _seven_digits) -> Any:
    """The same on every platform and NumPy version, whatever happens to a float's last digits."""
    if isinstance(value, float):
        return rounding(float(value)) + 0.0
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state["state"]
    if hasattr(type(value), "__array__"):
        array = np.asarray(value)
        if array.dtype.kind in "mM":  # pandas changed its default unit
            array = array.astype(f"{array.dtype.kind}8[us]").astype("int64")
        items = portable(array.tolist(), rounding)
        # Versions differ in which functions return NumPy's scalars and which Python's.
        return [array.shape, items] if array.ndim else items
    if isinstance(value, complex):
        return portable([value.real, value.imag], rounding)
    if isinstance(value, dict):
        return portable(list(value.items()), rounding)
    if isinstance(value, list | tuple | range):
        return [portable(item, rounding) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, portable(list(value), rounding)))
    if value is None or isinstance(value, int | str | bytes):
        return value
    return getattr(value, "__name__", type(value).__name__)
