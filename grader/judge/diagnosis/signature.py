"""A signature is the list of a solution's readings on a task's probes, as plain data."""

import functools
import hashlib
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.checks.declarations import Probe
from grader.checks.values import unwrapped
from grader.judge.running.judge_end import StudentError
from grader.judge.running.session import Session
from grader.sandbox.control.halts import Halt
from grader.sandbox.protocol.endpoint import arguments_of
from grader.sandbox.protocol.values import WireError

# One reading per case. Python raises where NumPy gives NaN, so both read as BROKEN.
Signature = list[Any]
BROKEN = "\0broken"
UNUSABLE = "\0unusable"


def take_signature(probes: list[Probe], session: Session) -> Signature | None:
    """Runs every probe case. Returns None if the process was stopped before the last one."""
    try:
        with warnings.catch_warnings(action="ignore"), session.attempt() as student:
            return [_reading(p, student, case) for p in probes for case in p.cases]
    except Halt:
        return None


class LazySignature(Sequence[Any]):
    """A signature that runs each probe on first use, as one or two rule out most mistakes."""

    def __init__(self, probes: list[Probe], open_session: Callable[[], Session]) -> None:
        self._cases = [(probe, case) for probe in probes for case in probe.cases]
        self._session = functools.cache(open_session)
        self._readings: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self._cases)

    def __getitem__(self, index: Any) -> Any:
        if index not in self._readings:
            probe, case = self._cases[index]
            signature = take_signature([replace(probe, cases=[case])], self._session())
            self._readings[index] = signature[0] if signature else BROKEN
        return self._readings[index]


class Squeezed(Sequence[Any]):
    """A signature without its axes of length 1. It leaves a lazy one lazy."""

    def __init__(self, signature: Sequence[Any]) -> None:
        self._signature = signature

    def __len__(self) -> int:
        return len(self._signature)

    def __getitem__(self, index: Any) -> Any:
        return _squeezed(self._signature[index])


def _reading(probe: Probe, student: Any, case: Any) -> Any:
    try:
        value = _plain(probe.function(student, *arguments_of(case)))
    except StudentError:
        return BROKEN
    except WireError:
        raise
    except Exception:
        return UNUSABLE
    return value if all(map(math.isfinite, numbers_in(value))) else BROKEN


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic) or hasattr(type(value), "__array__"):
        value = np.asarray(unwrapped(value)).tolist()
    if isinstance(value, dict):
        value = sorted(value.items(), key=repr)
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, int | float | Decimal):
        return float(value)
    return value if value is None or isinstance(value, str) else UNUSABLE


def _squeezed(reading: Any) -> Any:
    if not isinstance(reading, list):
        return reading
    return _squeezed(reading[0]) if len(reading) == 1 else [_squeezed(item) for item in reading]


def numbers_in(reading: Any) -> Iterator[float]:
    if isinstance(reading, float):
        yield reading
    elif isinstance(reading, list):
        for item in reading:
            yield from numbers_in(item)


def alike(one: Any, other: Any, factor: float = 1) -> bool:
    """Whether `one` is `other` times `factor`, within the tolerance of the checks."""
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other * factor, rel_tol=1e-5, abs_tol=2e-6)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(alike, one, other, [factor] * len(one)))
    return bool(one == other)


def behaviour_digest(signature: Signature) -> str:
    """Hashes the rounded readings, to group students whose code behaves the same."""

    def rounded(reading: Any) -> Any:
        if isinstance(reading, list):
            return [rounded(item) for item in reading]
        return round(reading, 4) + 0.0 if isinstance(reading, float) else reading

    return hashlib.sha256(ascii(rounded(signature)).encode()).hexdigest()[:12]
