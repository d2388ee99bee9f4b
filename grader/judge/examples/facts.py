"""What holds for a call's arguments. What holds in every check is taken for a rule of the task."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import permutations
from operator import eq, le, lt
from typing import Any

import numpy as np

Fact = tuple[str, Any, Any]  # its name, and the one or two things that it is about


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | str) or (
        isinstance(value, np.ndarray) and value.ndim > 0
    )


def is_whole(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def sizes_of(value: Any) -> tuple[int, ...]:
    if isinstance(value, list | tuple):
        return (len(value),)
    return value.shape if isinstance(value, np.ndarray) else ()


def facts_of(values: list[Any]) -> set[Fact]:
    call, places = _Call(values), range(len(values))
    facts: list[Fact] = [(test, n, None) for test in (*_OF_ITEMS, *_OF_NUMBERS) for n in places]
    facts += [("in", n, m) for n, m in permutations(places, 2)]
    for one in call.amounts:
        facts += [("at least", one, least) for least in (1, 2) if isinstance(one[1], int)]
        for other in call.amounts:
            # Between the lengths of two arguments, only equality is likely to be a rule.
            is_order = one[1] in ("max", "") or other[1] == "" or one[0] == other[0]
            facts += [(sign, one, other) for sign in ("==", "<=", "<")[: 3 if is_order else 1]]
    return set(filter(call.has, facts))


def all_hold(facts: Iterable[Fact], values: list[Any]) -> bool:
    return all(map(_Call(values).has, facts))


class _Call:
    def __init__(self, values: list[Any]) -> None:
        self._values = values
        self._numbers = [*map(_numbers, values)]
        # By argument: the length of each axis, a whole number itself, and the largest of indices.
        self.amounts: dict[tuple[int, int | str], int] = {}
        for n, (value, array) in enumerate(zip(values, self._numbers, strict=True)):
            self.amounts |= {(n, axis): size for axis, size in enumerate(sizes_of(value))}
            if is_whole(value):
                self.amounts[n, ""] = int(value)
            elif array is not None and array.dtype.kind in "iu" and array.ndim:
                self.amounts[n, "max"] = int(array.max(initial=0))

    def has(self, fact: Fact) -> bool:
        name, one, other = fact
        if name in _OF_NUMBERS:
            return self._numbers[one] is not None and bool(_OF_NUMBERS[name](self._numbers[one]))
        if name in _OF_ITEMS:
            return _has_items(self._values[one]) and _OF_ITEMS[name](self._values[one])
        if name == "in":
            part, whole = self._values[one], self._values[other]
            return _has_items(whole) and _items(part) <= _items(whole)
        if name == "at least":
            return bool(self.amounts.get(one, 0) >= other)
        both = one in self.amounts and other in self.amounts
        return both and _RELATIONS[name](self.amounts[one], self.amounts[other])


def _has_items(value: Any) -> bool:
    return is_sequence(value) and not isinstance(value, str)


def _distinct(value: Any) -> int:
    is_table = isinstance(value, np.ndarray) and value.ndim > 1
    return len({item.tobytes() if is_table else repr(item) for item in value})


def _is_sorted(value: Any) -> bool:
    with suppress(TypeError, ValueError):
        return list(value) == sorted(value)
    return False


def _is_table(array: Any) -> bool:
    return bool(array.ndim == 2 and array.size)


_RELATIONS: dict[str, Callable[[int, int], bool]] = {"==": eq, "<=": le, "<": lt}
_OF_ITEMS: dict[str, Callable[[Any], bool]] = {
    "unique": lambda value: _distinct(value) == len(value),
    "varied": lambda value: _distinct(value) > 1,
    "sorted": _is_sorted,
}
_OF_NUMBERS: dict[str, Callable[[Any], Any]] = {
    "not negative": lambda a: not a.size or a.min() >= 0,
    "positive": lambda a: not a.size or a.min() > 0,
    "at least 2": lambda a: not a.size or a.min() >= 2,
    "not zero": lambda a: a.all(),
    "at most 1": lambda a: not a.size or a.max() <= 1,
    "below 1": lambda a: not a.size or a.max() < 1,
    "odd": lambda a: not a.ndim and a.dtype.kind == "i" and a % 2 == 1,
    "sums to 1": lambda a: a.ndim and a.size and abs(a.sum() - 1) <= 1e-12,
    "rows sum to 1": lambda a: a.ndim and a.size and (abs(a.sum(-1) - 1) <= 1e-12).all(),
    "counts from 0": lambda a: a.ndim and a.size and (s := set(a.flat)) == set(range(len(s))),
    "two values": lambda a: a.ndim and len(set(a.ravel().tolist())) == 2,
    "symmetric": lambda a: _is_table(a) and np.array_equal(a, a.T),
    "columns vary": lambda a: _is_table(a) and (a != a[0]).any(0).all(),
    "full rank": lambda a: _is_table(a) and np.linalg.matrix_rank(a.astype(float)) == min(a.shape),
    "more rows than columns, and one": lambda a: _is_table(a) and len(a) > a.shape[1] + 1,
}


def _numbers(value: Any) -> Any:
    with suppress(ValueError, TypeError, RuntimeError):  # the last is a tensor's, with a gradient
        array = np.asarray(value)
        if array.dtype.kind in "biuf" and np.isfinite(array).all():
            return array
    return None


def _items(value: Any) -> set[Any]:
    if isinstance(value, np.ndarray):
        return set(value.ravel()[:2000].tolist())
    if isinstance(value, list | tuple):
        return {item for part in value for item in _items(part)}
    return {value if isinstance(value, int | float | str) else id(value)}
