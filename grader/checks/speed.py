"""`expect_speed`: compares a solution's running time with the reference's."""

import math
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any, Protocol

from msgspec import Struct

from grader.checks.compare import expect
from grader.checks.failure import Mismatch
from grader.course import Exercise
from grader.course.modules import exercise_of
from grader.errors import CourseError

TRIES = 6
MOST_DRAWS = 50
HOPELESS = 4  # times what is allowed; two such tries are not bad luck
SENDING_MARGIN = 1.5  # the same arguments and result cost one process more than another
SLACK = 0.002 if sys.platform == "linux" else 0.032  # seconds: two steps of the clock elsewhere


class Lap(Struct):
    result: Any
    seconds: float
    sending: float = 0  # beyond `seconds`, for the arguments and the result, where that is known
    is_stopped: bool = False  # by the time limit


class Timer(Protocol):
    """The judge's clocks."""

    def can_time(self, function: Any) -> bool: ...

    def fingerprint(self, arguments: Sequence[Any]) -> bytes | None:
        """None unless they are data."""

    def reference(
        self, exercise: Exercise, function: Any
    ) -> AbstractContextManager[Callable[[Sequence[Any]], Lap]]: ...

    def solution(self, function: Any, arguments: Sequence[Any], allowed: float) -> Lap: ...


timer: ContextVar[Timer] = ContextVar("timer")


def expect_speed(
    function: Any,
    draw: Callable[[], Any],
    *,
    at_most: float,
    compare: Callable[[Any, Any], object] = expect,
) -> None:
    """Fail unless `function` is right, in at most this many times the reference's time.

    `function` is one of the student's, or has `@inside`. `draw` gives new arguments each time: a
    tuple, or the only one. A handout has no reference to time, so there this does nothing.
    """
    caller, clocks = sys._getframe(1), timer.get()
    exercise = exercise_of(caller.f_globals["__name__"])

    def refusal(reason: str) -> CourseError:
        return CourseError(f"{caller.f_code.co_filename}:{caller.f_lineno}: expect_speed {reason}.")

    if not (isinstance(at_most, int | float) and 1 <= at_most < math.inf):
        raise refusal(f"needs at_most to be 1 or more, not {at_most!r}")
    if not callable(draw):
        raise refusal("needs a function that draws the arguments, as in `lambda: random.rand(9)`")
    # Always as many, so that what the check draws next does not depend on the clock.
    warm_up, *cases = _distinct_cases(draw, clocks, refusal)
    if not exercise.has_solutions:
        return
    if not callable(function):
        raise Mismatch("This should be a function, but it is a value.", actual=function)
    if not clocks.can_time(function):
        raise refusal("needs `student.NAME`, or for anything else a function with @inside")
    tries: list[tuple[float, float, bool]] = []
    hopeless = 0
    with clocks.reference(exercise, function) as reference:
        # The first call pays for imports. Its sending pays for fresh memory, as any later one may.
        sending = reference(warm_up).sending
        for case in cases:
            ours = reference(case)
            sending = max(sending, ours.sending)
            allowed = at_most * ours.seconds + SENDING_MARGIN * sending + SLACK
            theirs = clocks.solution(function, case, allowed)
            if not theirs.is_stopped:
                compare(theirs.result, ours.result)
                if theirs.seconds <= allowed:
                    return
            tries.append(
                (theirs.seconds - ours.sending, max(ours.seconds, 1e-6), theirs.is_stopped)
            )
            hopeless += theirs.seconds > HOPELESS * allowed
            if theirs.is_stopped or hopeless == 2:
                break
    taken, seconds, is_stopped = min(tries, key=lambda times: times[0] / times[1])
    times = "over " * is_stopped + _rounded(taken / seconds)
    raise Mismatch(
        f"Your code takes {times} times as long as the reference. At most {at_most:g} is allowed.",
        difference=f"Its best try took {_rounded(1000 * taken)} ms, against "
        f"{_rounded(1000 * seconds)} ms.",
    )


def _distinct_cases(
    draw: Callable[[], Any], clocks: Timer, refusal: Callable[[str], CourseError]
) -> list[tuple[Any, ...]]:
    """No input is used twice, so an answer that was kept from an earlier try is of no use."""
    cases: dict[bytes, tuple[Any, ...]] = {}
    for _ in range(MOST_DRAWS):
        case = case if isinstance(case := draw(), tuple) else (case,)
        if (key := clocks.fingerprint(case)) is None:
            raise refusal("needs arguments that are data. Build objects in a function with @inside")
        cases[key] = case
        if len(cases) > TRIES:
            return list(cases.values())
    raise refusal("needs other arguments at each draw, or a stored answer would look fast")


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.1f}"
