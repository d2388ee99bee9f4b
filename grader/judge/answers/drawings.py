"""Finds in a check's calls what a task's drawing is given, and draws it."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from grader.checks.chart import Chart
from grader.checks.declarations import Drawing
from grader.checks.failure import UNSET
from grader.judge.answers.calls import CallCache, portable, seven_digits
from grader.judge.running.judge_end import Call
from grader.judge.running.session import Session
from grader.sandbox.protocol.endpoint import Arguments


class Scene(Struct):
    """A function's call, or the calls that made an object, fitted it and asked it something."""

    drawing: Drawing
    calls: list[Arguments]
    result: Any = None

    @property
    def key(self) -> str:
        """The same for every solution, however far each has advanced a generator."""
        calls = [
            [a for a in (*args, *kwargs.items()) if not _is_generator(a)]
            for args, kwargs in self.calls
        ]
        return CallCache.key(repr(portable(calls, seven_digits)))

    def draw(self, session: Session) -> Chart | None:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            (args, kwargs), *later = self.calls
            if not later:
                return self.drawing.function(self.result, *args, **kwargs)
            with session.attempt() as student:
                model = getattr(student, self.drawing.task)(*args, **kwargs)
                getattr(model, self.drawing.method)(*later[0][0], **later[0][1])
                args, kwargs = [a for call in later for a in call[0]], later[0][1]
                return self.drawing.function(model, *args, **kwargs)


def scene_of(drawing: Drawing, last: Call, calls: Sequence[Call]) -> Scene | None:
    """`calls` are all of the check's. None if `last` is not a call that this drawing shows."""
    if not drawing.method:
        is_shown = last.target.__name__ == drawing.task and not last.name
        is_shown = is_shown and last.result is not UNSET
        return (
            Scene(drawing, [last.arguments], last.result) if is_shown and last.arguments else None
        )
    made = fitted = None
    number = last.target._number
    for call in calls:
        if call.target.__name__ == drawing.task and getattr(call.result, "_number", None) == number:
            made = made or call
        elif call.target._number == number and call.name == drawing.method:
            fitted = call
        if call is last:
            break
    if made is None or fitted is None:
        return None
    steps = [made, fitted] if last is fitted else [made, fitted, last]
    return Scene(drawing, [step.arguments for step in steps if step.arguments])


def _is_generator(argument: Any) -> bool:
    value = argument[-1] if isinstance(argument, tuple) and argument else argument
    return isinstance(value, np.random.Generator | np.random.RandomState)
