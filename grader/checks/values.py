"""Converts a student's result to a known type and shape, or fails the check with the reason."""

import math
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import combinations, islice
from typing import Any

import numpy as np

from grader.checks.failure import Kind, Mismatch
from grader.checks.show import describe, show
from grader.checks.side_rules import INTEGER_INDICES, NO_EXTRA_AXIS

Array = np.ndarray[Any, Any]
MOST_DENSE = 10_000_000  # entries of a sparse matrix that is read as an array
_LABELS = int | float | str | Decimal | date | time | timedelta
Shape = int | Sequence[int | None] | None


def _wrong_shape(what: str, wanted: str, value: Any) -> Mismatch:
    opening = "" if value is None else "Wrong shape: "
    sentence = f"{opening}{what} should be {wanted}, but it is {describe(value)}."
    return Mismatch(sentence[0].upper() + sentence[1:], kind="none" if value is None else "shape")


def is_sparse(value: Any) -> bool:
    return type(value).__module__.startswith("scipy.sparse")


def unwrapped(value: Any) -> Any:
    """Turns any container into an array or a list, with NaN for what is missing in a table."""
    kind = type(value)
    if kind is np.ndarray or kind is float or kind is int:
        return value
    if kind.__name__ in ("NAType", "NaTType"):
        return np.nan
    if kind is Decimal:
        return float(value) if not value.is_snan() else np.nan
    if kind is list or kind is tuple:
        return value if set(map(type, value)) <= {int, float, str} else [*map(unwrapped, value)]
    if kind.__module__.startswith("torch") and hasattr(value, "detach"):
        is_short = "bfloat" in str(value.dtype)
        array = (value.float() if is_short else value).numpy(force=True)
        return array if array.ndim else array.item()
    if hasattr(kind, "__label__") and (hasattr(kind, "__iter__") or hasattr(kind, "__getitem__")):
        with suppress(Exception):  # a container of the student's own, if it can be looped over
            return unwrapped(list(islice(value, MOST_DENSE)))
    if is_sparse(value) and math.prod(value.shape) <= MOST_DENSE:
        return value.toarray()
    if kind.__name__ in ("Series", "DataFrame"):
        array = value.to_numpy()
        return np.where(value.isna(), np.nan, array) if array.dtype.kind == "O" else array
    return value


def _shaped(value: Any, shape: Shape, what: str, dtype: Any = None) -> Array:
    wanted = (shape,) if isinstance(shape, int | np.integer) else shape
    if value is None or isinstance(value, set | dict):
        raise _wrong_shape(what, _in_words(wanted), value)
    try:
        array = np.asarray(unwrapped(value), dtype)
        if array.dtype.kind == "O" and array.size and np.ndim(array.flat[0]):
            array = np.asarray(array.tolist(), dtype)
    except (ValueError, TypeError):
        raise Mismatch(
            f"Wrong shape: {what} has rows of different lengths.", kind="shape"
        ) from None
    if wanted is None or array.shape == wanted:
        return array
    if array.shape == (0,) and 0 in wanted:  # an empty list cannot say how wide it is
        return array.reshape([size or 0 for size in wanted])
    if _fits(array, wanted):
        return array
    mismatch = _wrong_shape(what, _in_words(wanted), array if array.ndim else value)
    thin = [axis for axis in reversed(range(array.ndim)) if array.shape[axis] == 1]
    for extra in (
        combinations(thin, array.ndim - len(wanted)) if 0 < array.ndim - len(wanted) < 3 else ()
    ):
        if _fits(squeezed := array.squeeze(extra), wanted):
            NO_EXTRA_AXIS.unless_waived(mismatch)
            return squeezed
    raise mismatch


def _in_words(shape: Sequence[int | None] | None) -> str:
    if not shape:
        return "a single number" if shape == () else "an array"
    sizes = tuple(n if n is None else int(n) for n in shape)
    return f"an array of shape {sizes}".replace("None", "any")


def _fits(array: Array, shape: Sequence[int | None]) -> bool:
    sizes = zip(shape, array.shape, strict=False)
    return array.ndim == len(shape) and all(size in (None, actual) for size, actual in sizes)


def as_array(value: Any, shape: Shape = None, *, what: str = "the result") -> Array:
    """Returns a float array. None in `shape` means any length. NaN and infinity are kept."""
    array = _shaped(value, shape, what)
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    if array.dtype.kind == "O" and all(isinstance(v, int | float | Decimal) for v in array.flat):
        return array.astype(float)
    if array.dtype.kind not in "biuf" and array.size:
        odd = next((v for v in array.flat if not isinstance(v, int | float)), None)
        raise Mismatch(f"Expected numbers in {what}, but found {show(odd)}.")
    return array.astype(float, copy=False)


def as_number(value: Any, *, what: str = "the result") -> float:
    """Returns a float. An array that holds one number breaks a side rule."""
    return value if type(value) is float else float(as_array(value, (), what=what))


def as_labels(value: Any, shape: Shape = None, *, what: str = "the result") -> Array:
    """Returns an object array of numbers or strings, in which 2.0 equals 2 but "2" does not."""
    array = _shaped(value, shape, what, object)
    for item in array.flat:
        if not (isinstance(item, _LABELS) or type(item).__name__ in ("Period", "Interval")):
            kind: Kind = "shape" if isinstance(item, list | tuple | np.ndarray) else "value"
            raise Mismatch(f"Expected labels in {what}, but found {show(item)}.", kind=kind)
    return array


def as_indices(value: Any, n: int, size: int | None = None, *, what: str = "the result") -> Array:
    """Returns a 1-D array of integers from 0 to n - 1. A set is accepted too."""
    array = _shaped(list(value) if isinstance(value, set) else value, (size,), what)
    if array.dtype.kind == "O" and all(type(item) in (int, float) for item in array):
        array = np.array(array.tolist())
    if not array.size:
        return np.empty(0, int)
    if array.dtype.kind not in "iu":
        mismatch = Mismatch(f"Expected integer indices in {what}, but found {show(array[0])}.")
        if array.dtype.kind != "f" or not all(item.is_integer() for item in array.tolist()):
            raise mismatch
        INTEGER_INDICES.unless_waived(mismatch)
    values = array.tolist()
    if min(values) < 0 or max(values) >= n:
        odd = next(index for index in values if not 0 <= index < n)
        raise Mismatch(f"Indices run from 0 to {n - 1}, but {what} holds {odd}.")
    return array.astype(int, copy=False)


def as_parts(value: Any, count: int | None = None, *, what: str = "the result") -> list[Any]:
    """Returns the items of a tuple, list, array or pandas object as a list."""
    if not isinstance(value, list | tuple):
        value = unwrapped(value)
    if isinstance(value, np.ndarray) and value.ndim:
        value = value.tolist() if value.ndim == 1 else list(value)
    if not isinstance(value, list | tuple) or count not in (None, len(value)):
        raise _wrong_shape(what, "a sequence" if count is None else f"{count} items", value)
    return list(value)
