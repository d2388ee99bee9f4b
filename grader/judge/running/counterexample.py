"""Writes a failed call as Python that the student can paste."""

import builtins
from collections.abc import Sequence
from typing import Any

from grader.checks.failure import UNSET
from grader.checks.show import show
from grader.judge.running.judge_end import Call
from grader.sandbox.protocol.endpoint import Handle
from grader.sandbox.protocol.operations import OPERATIONS, OPERATORS


def call_behind(calls_made: list[Call], actual: Any) -> Call | None:
    """The call that gave `actual`, which need not be the check's last; else the last."""
    if actual is not UNSET and actual is not None and not isinstance(actual, int | str):
        for call in reversed(calls_made):
            if call.result is actual:
                return call
    return calls_made[-1] if calls_made else None


def pasteable(calls_made: list[Call], last: Call) -> str:
    """A call on an object comes with the calls that made and changed that object."""
    before = calls_made[: next(i for i, call in enumerate(calls_made) if call is last)]
    number = last.target._number
    made = next((s for s in before if _is_object(s.result, number) and s.arguments), None)
    if made is None:
        return _expression(last, last.target.__name__)
    history = [s for s in before if s.target._number == number and s.arguments is not None]
    history = [s for s in history[:-6] if s.name == "__setattr__"][-6:] + history[-6:]
    lines = [f"model = {_expression(made, made.target.__name__)}"]
    return "\n".join([*lines, *(_expression(call, "model") for call in (*history, last))])


def _is_object(value: Any, number: int) -> bool:
    return isinstance(value, Handle) and value._number == number


def _expression(call: Call, subject: str) -> str:
    callee = ".".join(filter(None, [subject, call.name]))
    if call.arguments is None:
        return callee
    args, kwargs = call.arguments
    parts = [show(arg, exact=True) for arg in args]
    if call.name in OPERATIONS:
        return _operation(call.name or "", subject, args, parts)
    parts += [f"{name}={show(value, exact=True)}" for name, value in kwargs.items()]
    line = f"{callee}({', '.join(parts)})"
    if len(line) <= 72 or len(parts) < 2:
        return line
    return "\n".join([f"{callee}(", *(f"    {part}," for part in parts), ")"])


def _operation(name: str, subject: str, args: Sequence[Any], shown: list[str]) -> str:
    if name == "__setattr__":
        return f"{subject}.{args[0]} = {shown[1]}"
    if name == "__change__":
        place = f"{subject}.{args[0]}" + "".join(f"[{show(key)}]" for key in args[1])
        return f"del {place}" if args[2] == "delete" else f"{place} = {shown[3]}"
    if name == "__getitem__":
        return f"{subject}[{shown[0]}]"
    if name.strip("_") in vars(builtins) and name not in OPERATORS:
        return f"{name.strip('_')}({', '.join([subject, *shown])})"
    return f"{subject}.{name}({', '.join(shown)})"
