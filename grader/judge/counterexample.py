"""Writes a failed call as Python that the student can paste."""

from typing import Any

from grader.checks.failure import UNSET
from grader.checks.show import show
from grader.judge.link import Step
from grader.sandbox.peer import Remote


def step_behind(steps: list[Step], actual: Any) -> Step | None:
    """The call that gave `actual`, which need not be the check's last; else the last."""
    if actual is not UNSET and actual is not None and not isinstance(actual, int | str):
        for step in reversed(steps):
            if step.result is actual:
                return step
    return steps[-1] if steps else None


def pasteable(steps: list[Step], last: Step) -> str:
    """A call on an object comes with the calls that made and changed that object."""
    before = steps[: next(i for i, step in enumerate(steps) if step is last)]
    number = last.target._number
    made = next((s for s in before if _is_object(s.result, number) and s.arguments), None)
    if made is None:
        return _expression(last, last.target.__name__)
    history = [s for s in before if s.target._number == number and s.arguments is not None]
    lines = [f"model = {_expression(made, made.target.__name__)}"]
    return "\n".join([*lines, *(_expression(step, "model") for step in (*history[-6:], last))])


def _is_object(value: Any, number: int) -> bool:
    return isinstance(value, Remote) and value._number == number


def _expression(step: Step, subject: str) -> str:
    callee = ".".join(filter(None, [subject, step.name]))
    if step.arguments is None:
        return callee
    args, kwargs = step.arguments
    parts = [show(arg, exact=True) for arg in args]
    parts += [f"{name}={show(value, exact=True)}" for name, value in kwargs.items()]
    line = f"{callee}({', '.join(parts)})"
    if len(line) <= 72 or len(parts) < 2:
        return line
    return "\n".join([f"{callee}(", *(f"    {part}," for part in parts), ")"])
