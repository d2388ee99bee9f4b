"""Puts a served helper's result into the container that the student's own helper returns.

Any container is allowed, and their other tasks may rely on the one that they chose.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np


def like(sample: Any, value: Any) -> Any:
    """`value` in the form of `sample`, or as it is where the two have nothing in common."""
    try:
        return _like(sample, value)
    except (TypeError, ValueError):  # a wrong helper may well return a wrong shape
        return value


def _like(sample: Any, value: Any) -> Any:
    kind = type(sample)
    if isinstance(value, int | float):
        return np.asarray(value)[()] if isinstance(sample, np.generic) else value
    if not isinstance(value, list | tuple | np.ndarray):
        return value
    if isinstance(sample, np.ndarray):
        return np.asarray(value).view(kind)
    if kind.__name__ == "DataFrame":
        return kind(value)
    if kind.__name__ == "Series":
        named = sample.index.dtype.kind not in "iu" and len(sample) == len(value)
        return kind(value, index=sample.index if named else None)
    items = value.tolist() if isinstance(value, np.ndarray) else list(value)
    if isinstance(sample, Iterator):
        return iter(value)
    if isinstance(sample, set | frozenset):
        return kind(items)
    if not isinstance(sample, list | tuple):
        return value
    if sample:
        samples = sample if len(sample) == len(items) else [sample[0]] * len(items)
        items = list(map(like, samples, items))
    return kind(*items) if hasattr(kind, "_fields") else kind(items)
