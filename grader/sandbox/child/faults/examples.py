"""Runs the student's code on an example, and measures how wrong its results are."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice, repeat
from operator import call
from typing import Any

import numpy as np

_NUMBERS = (int, float, bool, np.number, np.bool_, Fraction, Decimal)


@dataclass
class Use:
    """A call of the task, or a call or attribute of what an earlier use gave."""

    target: int  # that earlier use, or -1
    name: str
    is_call: bool
    expected: Any = None
    is_compared: bool = False
    is_pinned: bool = False  # whether every right answer must give `expected`
    tolerance: float = 1e-6


@dataclass
class Sample:
    """An example. It is made from public inputs alone."""

    uses: list[Use]
    arguments: bytes  # a pickle of each use's, so that every run gets its own
    is_numeric: bool

    @cached_property
    def is_pinned(self) -> bool:
        return any(use.is_pinned for use in self.uses)

    def fresh_arguments(self) -> list[Any]:
        if not self.is_numeric:
            return list(pickle.loads(self.arguments))
        return [
            ([*map(call, args)], dict(zip(kwargs, map(call, kwargs.values()), strict=True)))
            for args, kwargs in self._copiers
        ]

    @cached_property
    def _copiers(self) -> list[Any]:
        return [
            ([*map(_copier, args)], {name: _copier(value) for name, value in kwargs.items()})
            for args, kwargs in pickle.loads(self.arguments)
        ]


def _copier(value: Any) -> Callable[[], Any]:
    """To unpickle an array takes longer than most tries do."""
    if type(value) in (int, float, bool, str):
        return repeat(value).__next__
    if type(value).__name__ == "Tensor" and not value.requires_grad and value.grad is None:
        return value.clone  # type: ignore[no-any-return]
    is_flat = type(value) is np.ndarray and not value.dtype.hasobject
    return value.copy if is_flat else partial(pickle.loads, pickle.dumps(value))


def results_of(task: Any, sample: Sample, into: list[Any], arguments: Any = None) -> Any:
    """Adds each use's result to `into`, and returns the arguments as the calls left them."""
    arguments = arguments or sample.fresh_arguments()
    for use, (args, kwargs) in zip(sample.uses, arguments, strict=True):
        value = task if use.target < 0 else into[use.target]
        value = getattr(value, use.name) if use.name else value
        value = value(*args, **kwargs) if use.is_call else value
        into.append(list(islice(value, 1000)) if isinstance(value, Iterator) else value)
    return arguments


def _as_array(value: Any) -> Any:
    return np.asarray(value.detach() if hasattr(value, "detach") else value)


def distance(actual: Any, expected: Any, tolerance: float) -> float:
    """0 if they match, in any container, and at most 1."""
    kind = type(expected)
    if kind is type(actual) and kind in (int, bool, str):
        return float(actual != expected)
    if expected is None or actual is None or kind is str or kind is set:
        return float(bool(type(actual) is np.ndarray or actual != expected))
    if kind is dict:
        keys = list(expected)
        fits = isinstance(actual, dict) and actual.keys() == expected.keys()
        return (
            distance([actual[k] for k in keys], list(expected.values()), tolerance) if fits else 1
        )
    if kind is list or kind is tuple:
        if isinstance(actual, (str, dict, set, *_NUMBERS)) or len(actual) != len(expected):
            return 1
        return max(map(distance, actual, expected, [tolerance] * len(expected)), default=0)
    if isinstance(expected, _NUMBERS):
        if not isinstance(actual, _NUMBERS) and getattr(actual, "ndim", None) != 0:
            return 1
        gap, size = abs(float(actual) - float(expected)), abs(float(expected))
    else:
        actual, expected = _as_array(actual), _as_array(expected)
        if actual.shape != expected.shape or not expected.size:
            return float(actual.shape != expected.shape and bool(actual.size or expected.size))
        if expected.dtype.kind not in "fc":
            return float(np.count_nonzero(actual != expected) / expected.size)
        gap, size = float(np.abs(actual - expected).max()), float(np.abs(expected).max())
    return 0 if gap <= tolerance * (1 + size) else min(1, gap / (1 + size)) if gap == gap else 1
