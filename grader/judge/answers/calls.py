"""Caches the results of calls, for reuse across a class or for replay in a handout."""

import ctypes
import hashlib
import math
from collections.abc import Callable
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

import msgspec
import numpy as np

from grader.sandbox.protocol import tensors

Rounding = Callable[[float], float]


class CallCache:
    """Maps keys to data that MessagePack can encode, up to `room` bytes in all.

    Keys are stored in `recorded.bin`, so an older recording's must still be found.
    """

    def __init__(self, entries: dict[str, Any], room: float = math.inf) -> None:
        self.entries = entries
        self._room = room

    @staticmethod
    def key(text: str | bytes) -> str:
        return hashlib.sha256(text.encode() if isinstance(text, str) else text).hexdigest()[:20]

    def keep(self, key: str, entry: Any) -> bool:
        """Stores an entry. Returns False if the key has another one, or the cache is full."""
        encoded = msgspec.msgpack.encode(entry)
        if key in self.entries:
            return msgspec.msgpack.encode(self.entries[key]) == encoded
        if fits := len(key) + len(encoded) <= self._room:
            self._room -= len(key) + len(encoded)
            self.entries[key] = entry
        return fits


def seven_digits(value: float) -> float:
    return ctypes.c_float(round(value, 12)).value


def twelve_digits(value: float) -> float:
    return float(f"{value:.12g}")


def portable(value: Any, rounding: Rounding, as_in_0_1: bool = False) -> Any:
    """Reduces a value to plain rounded data that is the same on every platform and NumPy.

    Version 0.1 knew dates, decimals and sparse matrices by their type alone.
    """

    def again(part: Any) -> Any:
        kind = type(part)
        if kind is int or kind is str:
            return part
        return rounding(part) + 0.0 if kind is float else portable(part, rounding, as_in_0_1)

    if type(value) is list:
        return [*map(again, value)]
    if parts := tensors.take_apart(value):
        if parts[0] == "tensor" or not as_in_0_1:
            return again(parts[3:] if parts[0] == "sparse" else parts[1])
    elif isinstance(value, date | time | timedelta | Decimal | slice) and not as_in_0_1:
        return str(value)
    if isinstance(value, float):
        return rounding(float(value)) + 0.0
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state["state"]
    if hasattr(type(value), "__array__"):
        array = np.asarray(value)
        if array.dtype.kind in "mM":  # pandas changed its default unit
            array = array.astype(f"{array.dtype.kind}8[us]").astype("int64")
        items = again(array.tolist())
        # Versions differ in which functions return NumPy's scalars and which Python's.
        return [array.shape, items] if array.ndim else items
    if isinstance(value, complex):
        return again([value.real, value.imag])
    if isinstance(value, dict):
        return again(list(value.items()))
    if isinstance(value, list | tuple | range):
        return [again(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, again(list(value))))
    if value is None or isinstance(value, int | str | bytes):
        return value
    return getattr(value, "__name__", type(value).__name__)
