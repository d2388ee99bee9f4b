"""Examples of a task's use, with the right results. They come from public checks alone."""

import pickle
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from grader.checks.compare import expect
from grader.judge.running.judge_end import Call
from grader.judge.running.suite import CheckItem
from grader.sandbox.child.faults.examples import Sample, Use
from grader.sandbox.protocol.endpoint import Arguments, Handle
from grader.sandbox.protocol.values import Unpacker


class Worked(Struct, dict=True):
    """An example as a handout records it."""

    check: str  # from which it was made
    uses: list[Use]  # whose `expected` is packed
    arguments: Any  # packed

    def unpacked(self) -> tuple[list[Use], list[Arguments]]:
        unpack = Unpacker().unpack
        uses = [Use(**vars(use) | {"expected": unpack(use.expected)}) for use in self.uses]
        return uses, unpack(self.arguments)

    @cached_property
    def sample(self) -> Sample:
        uses, arguments = self.unpacked()
        values = [value for args, kwargs in arguments for value in (*args, *kwargs.values())]
        is_numeric = any(hasattr(v, "__array__") for v in values + [u.expected for u in uses])
        return Sample(uses, pickle.dumps(arguments), is_numeric)


def uses_in(calls: list[Call], task: str) -> list[list[tuple[Use, Call]]]:
    """Each call of the task, with what the check went on to do with the object that it gave."""
    found: list[list[tuple[Use, Call]]] = []
    makers: dict[int, tuple[list[tuple[Use, Call]], int]] = {}  # by the number of a handle
    for call in calls:
        is_call = call.arguments is not None
        if call.target._number in makers:
            uses, target = makers[call.target._number]
        elif call.target.__name__ == task and is_call and not call.name:
            found.append(uses := [])
            target = -1
        else:
            continue
        uses.append((Use(target, call.name or "", is_call), call))
        if isinstance(call.result, Handle):
            makers.setdefault(call.result._number, (uses, len(uses) - 1))
    return found


@dataclass(frozen=True, eq=False)
class Replay(CheckItem):
    """One example as a check, so that its failure is described as any other is."""

    uses: list[Use]
    arguments: list[Arguments]

    @property
    def place(self) -> str:
        return self.id

    def run(self, seed: str, **given: Any) -> None:
        results: list[Any] = []
        for use, (args, kwargs) in zip(self.uses, self.arguments, strict=True):
            value = getattr(given["student"], self.task) if use.target < 0 else results[use.target]
            if use.name.startswith("__"):
                value = value._bound(use.name)
            elif use.name:
                value = getattr(value, use.name)
            results.append(value(*args, **kwargs) if use.is_call else value)
            if use.is_pinned:
                expect(results[-1], use.expected, rtol=use.tolerance, atol=use.tolerance)


def is_finite(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(is_finite, value))
    is_float = isinstance(value, float) or getattr(getattr(value, "dtype", None), "kind", "") == "f"
    return not is_float or bool(np.isfinite(value).all())
