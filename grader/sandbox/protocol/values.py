"""Encodes values for the pipe as typed data of bounded size, never as a pickle.

None, booleans, 64-bit integers, floats, strings and bytes are sent as they are. Other data is a
list that starts with a tag. Any other object stays in its process, and a handle to it is sent.
"""

import math
import numbers
import re
import sys
from codecs import utf_32_le_decode
from collections import Counter, UserDict, UserList, deque
from collections.abc import (
    Callable,
    Container,
    ItemsView,
    Iterator,
    KeysView,
    Mapping,
    Sequence,
    Set,
    ValuesView,
)
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np

from grader.sandbox.protocol import tables, tensors, times

Tree = Any
MOST_ITEMS = 500_000  # Python objects in one message; an array of numbers counts as one
MOST_DEPTH = 100
MOST_GENERATORS = 20_000
ENDLESS = "A check can use an endless iterator through `next`, `islice` or a function with @inside."
_TABLE_ITEMS = 100  # what a table or a sparse matrix counts as, because it is slow to build
_ROWS_PER_ITEM = 50  # of a sparse matrix
_DTYPE = re.compile(r"[<|](b1|[iu][1248]|f[248]|c8|c16|[US]\d{1,4}|[Mm]8\[\w{1,2}\])")
_STANDARD = sys.stdlib_module_names - {"__main__"}
_AS_THEY_ARE = frozenset({type(None), bool, float})
_SCALARS = _AS_THEY_ARE | {int, str, bytes}
_OPAQUE: set[type] = set()  # plain classes that have turned out not to be data


class WireError(Exception):
    """What arrived is not a valid message."""


class TooLarge(Exception):
    """A value is too large, too deep or endless."""


class NotData(Exception):
    """A value is not plain data, and this packer cannot make handles."""


def _refuse(value: object) -> Tree:
    raise NotData(type(value).__name__)


class Packer:
    """Packs the values of one message. `refer` makes the handle for an object that is not data."""

    def __init__(self, refer: Callable[[object], Tree] = _refuse, room: float = math.inf) -> None:
        self.refer = refer
        self.room = room
        self.items = 0
        self.generators: list[np.random.Generator] = []
        self.staying: Container[int] = ()  # the ids of values that are to cross as handles
        self._within_keys = 0
        self._slots: dict[int, int] = {}

    def pack(self, value: Any, depth: int = 0) -> Tree:
        self.items += 1
        if self.items > MOST_ITEMS or depth > MOST_DEPTH:
            raise TooLarge
        kind = type(value)
        if kind in _AS_THEY_ARE:
            return value
        if kind is int:
            return value if -(2**63) <= value < 2**63 else self._big_integer(value)
        if kind is np.ndarray:
            return self._array(value, depth)
        if kind in _OPAQUE or (id(value) in self.staying and has_own_interface(kind)):
            return self.refer(value)
        if issubclass(kind, np.ndarray):
            return self._array(np.asarray(value), depth)
        if issubclass(kind, str):
            encoded = str.encode(value, errors="replace")
            self._spend(len(encoded))
            return encoded.decode()
        if issubclass(kind, tuple):
            return ["tuple", *self._items(value, depth + 1)]
        if issubclass(kind, list):
            return ["list", *self._items(value, depth + 1)]
        if issubclass(kind, np.generic) and value.dtype.kind not in "mM":
            return self.pack(float(value) if kind is np.longdouble else value.item(), depth + 1)
        return self._pack_other(value, depth + 1)

    def _items(self, items: Sequence[Any], depth: int) -> Sequence[Tree]:
        if len(items) > 3 and depth <= MOST_DEPTH and type(items) in (list, tuple):
            kinds = set(map(type, items))
            if kinds <= _AS_THEY_ARE or (kinds == {int} and max(map(abs, items)) < 2**63):
                self.items += len(items)
                if self.items > MOST_ITEMS:
                    raise TooLarge
                return items
        return [self.pack(item, depth) for item in items]

    def _pack_other(self, value: Any, depth: int) -> Tree:
        if hasattr(type(value), "__label__"):  # a handle, whatever it may look like
            return self.refer(value)
        if isinstance(value, np.random.Generator) and type(value.bit_generator) is np.random.PCG64:
            if id(value) not in self._slots:
                if len(self.generators) == MOST_GENERATORS:
                    raise TooLarge
                self._slots[id(value)] = len(self.generators)
                self.generators.append(value)
            return ["generator", self._slots[id(value)]]
        if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
            return math.nan
        if isinstance(value, bytes | bytearray):
            self._spend(len(value))
            return bytes(value)
        if parts := _take_apart(value):
            self.items += _extra_items(parts[0], parts[1:])
            return [parts[0], *[self.pack(part, depth) for part in parts[1:]]]
        if isinstance(value, numbers.Integral):
            return self.pack(int(value), depth)
        if isinstance(value, complex):
            return ["complex", value.real, value.imag]
        if isinstance(value, numbers.Number):
            return float(value)  # type: ignore[arg-type]
        if isinstance(value, Mapping):
            pairs = ((self._key(key, depth), self.pack(item, depth)) for key, item in value.items())
            tag = "counter" if isinstance(value, Counter) else "dict"
            return [tag, *[part for pair in pairs for part in pair]]
        if isinstance(value, Iterator):
            return self.refer(value) if id(value) in self.staying else self._drained(value, depth)
        if isinstance(value, range | deque | KeysView | ValuesView | ItemsView):
            return ["list", *[self.pack(item, depth) for item in value]]
        if isinstance(value, Set):
            # A frozenset arrives as a set, unless it is a key or a member and must be hashable.
            tag = "frozenset" if self._within_keys else "set"
            return [tag, *[self._key(item, depth) for item in value]]
        if hasattr(type(value), "__array__") or type(value).__module__ == "array":
            return self._array(np.asarray(value), depth)
        is_plain = type(value).__bases__ == (object,) and value.__class__ is type(value)
        if is_plain and type(value) is not np.random.Generator and len(_OPAQUE) < 1000:
            _OPAQUE.add(type(value))
        return self.refer(value)

    def _drained(self, items: Iterator[Any], depth: int) -> Tree:
        try:
            return ["list", *[self.pack(item, depth) for item in items]]
        except TooLarge:
            raise TooLarge(ENDLESS) from None

    def _key(self, value: Any, depth: int) -> Tree:
        self._within_keys += 1
        try:
            return self.pack(value, depth)
        finally:
            self._within_keys -= 1

    def _array(self, array: np.ndarray[Any, Any], depth: int) -> Tree:
        if name := _name_of(array.dtype):
            self._spend(array.nbytes)
            return ["array", name, list(array.shape), array.tobytes()]
        return ["objects", list(array.shape), *[self.pack(item, depth + 1) for item in array.flat]]

    def _big_integer(self, value: int) -> Tree:
        if value.bit_length() > 4000:
            raise TooLarge
        return ["integer", hex(value)]

    def _spend(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise TooLarge


class Unpacker:
    """Rebuilds the values of one message, trusting none of it. `resolve` looks up handles."""

    def __init__(
        self,
        resolve: Callable[[list[Any]], object] = _refuse,
        generators: list[np.random.Generator] | None = None,
    ) -> None:
        self.resolve = resolve
        self.generators = generators or []
        self.items = 0

    def unpack(self, tree: Tree) -> Any:
        try:
            return self._value(tree, 0)
        except Exception as error:  # a forged tree can cause any exception
            raise WireError(f"not a valid value ({type(error).__name__})") from None

    def _value(self, tree: Tree, depth: int) -> Any:
        self.items += 1
        if self.items > MOST_ITEMS or depth > MOST_DEPTH:
            raise TooLarge
        if type(tree) is not list:
            if type(tree) in _SCALARS:
                return tree
            raise TypeError
        tag = tree[0]
        if tag == "array":
            return _unpack_array(*tree[1:])
        if tag in ("mine", "yours"):
            return self.resolve(tree)
        if tag == "objects":
            array = np.empty(len(tree) - 2, object)
            for position, item in enumerate(tree[2:]):
                array[position] = self._value(item, depth + 1)
            return array.reshape(_checked_shape(tree[1]))
        parts = tree[1:]
        if depth < MOST_DEPTH and _SCALARS.issuperset(map(type, parts)):
            self.items += len(parts)
        else:
            parts = [self._value(part, depth + 1) for part in parts]
        self.items += _extra_items(tag, parts)
        if self.items > MOST_ITEMS:
            raise TooLarge
        match tag, parts:
            case "list", _:
                return parts
            case "tuple", _:
                return tuple(parts)
            case "set", _:
                return set(_checked_keys(parts))
            case "frozenset", _:
                return frozenset(_checked_keys(parts))
            case "dict" | "counter", _:
                mapping = dict(zip(_checked_keys(parts[::2]), parts[1::2], strict=True))
                return Counter(mapping) if tag == "counter" else mapping
            case "integer", [str(digits)] if len(digits) < 1010:
                return int(digits, 16)
            case "complex", [float(real), float(imaginary)]:
                return complex(real, imaginary)
            case "generator", [int(slot)]:
                return self.generators[slot]
            case "decimal", [str(digits)] if len(digits) < 10_000:
                return Decimal(digits)
            case "slice", [start, stop, step]:
                return slice(start, stop, step)
        home = times if tag in times.TAGS else tensors if tag in tensors.TAGS else tables
        return home.build(tag, parts)


def has_own_interface(kind: type) -> bool:
    """Whether it is a container with public methods of its own, as `class Stack(list)` may be."""
    if not issubclass(kind, list | dict | set | deque | UserList | UserDict):
        return False
    own = (base for base in kind.__mro__ if base.__module__.partition(".")[0] not in _STANDARD)
    return any(not name.startswith("_") for base in own for name in vars(base))


def is_data(value: Any) -> bool:
    """Whether it can be sent without any handle."""
    try:
        Packer().pack(value)
    except NotData:
        return False
    return True


def _take_apart(value: Any) -> list[Any] | None:
    if isinstance(value, Decimal):
        return ["decimal", str(value)]
    if isinstance(value, slice):
        return ["slice", value.start, value.stop, value.step]
    table = tables.take_apart(value) if "pandas" in sys.modules else None
    return table or times.take_apart(value) or tensors.take_apart(value)


def _extra_items(tag: str, parts: list[Any]) -> int:
    if tag == "sparse":
        return _TABLE_ITEMS + max(0, *parts[-2:]) // _ROWS_PER_ITEM
    return _TABLE_ITEMS if tag in tables.TABLES else 0


def _checked_keys(keys: list[Any]) -> list[Any]:
    # Numbers can be chosen to share one hash, and a set of those takes quadratic time to build.
    if len(keys) > 16 and sum(n * n for n in Counter(map(hash, keys)).values()) > 16 * len(keys):
        raise TooLarge
    return keys


def _checked_shape(shape: list[int]) -> list[int]:
    if len(shape) > 64:
        raise TooLarge
    # An empty array costs no bytes, yet a shape of (10**9, 0) would cost a list per row.
    least = min(shape) if shape else 1
    if least < 0 or (not least and math.prod(filter(None, shape)) > MOST_ITEMS):
        raise TooLarge
    return shape


@lru_cache(maxsize=256)
def _name_of(dtype: np.dtype[Any]) -> str:
    """Nothing, if such an array cannot be sent as its bytes."""
    return dtype.str if _DTYPE.fullmatch(dtype.str) else ""


@lru_cache(maxsize=256)
def _dtype_called(name: str) -> np.dtype[Any]:
    if not _DTYPE.fullmatch(name):
        raise TypeError
    return np.dtype(name)


def _unpack_array(name: str, shape: list[int], content: bytes) -> np.ndarray[Any, Any]:
    dtype = _dtype_called(name)
    if dtype.kind == "U":
        utf_32_le_decode(content, None, True)  # NumPy itself accepts code points that do not exist
    array = np.frombuffer(content, dtype).reshape(_checked_shape(shape))
    return np.asarray(array.view("u1") != 0) if dtype.kind == "b" else array.copy()


def snapshot(value: Any) -> object:
    """Captures an argument's contents, to be compared before and after a call."""
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind is np.ndarray:
        return value.shape, value.dtype, value.tobytes()
    if kind is list or kind is tuple:
        return list(value) if _SCALARS.issuperset(map(type, value)) else [*map(snapshot, value)]
    if kind is dict:
        return snapshot(list(value.items()))
    if kind is set:
        return frozenset(value)
    if kind.__name__ in ("Series", "DataFrame"):
        return repr(Packer(id).pack(value))
    if kind.__name__ in ("Tensor", "Parameter") and (parts := tensors.take_apart(value)):
        return snapshot(parts[1])
    return value
