"""The judge's end of the pipe, and the `student` fixture that speaks through it."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from grader.checks.failure import UNSET
from grader.judge.halts import Halt, StudentError, Undefined
from grader.sandbox.messages import Ask, Raised, Reply
from grader.sandbox.peer import Arguments, Peer, Remote, builtin_exception
from grader.sandbox.wire import NotData, Packer


@dataclass(slots=True)
class Step:
    """One call that a check made, or one attribute that it read if `arguments` is None."""

    target: Remote
    name: str | None
    arguments: Arguments | None
    result: Any = field(default_factory=lambda: UNSET)
    changed: str = ""


class Link(Peer):
    """Keeps a transcript, from which a failure's counterexample is written."""

    fatal = (Halt, KeyboardInterrupt)

    def __init__(self, exchange: Callable[[Ask], Reply]) -> None:
        super().__init__(exchange)
        self.steps: list[Step] = []
        self.module = Remote(self, 0, "")
        self._functions: dict[str, Remote] = {}

    def lookup(self, name: str) -> Any:
        if name in self._functions:
            return self._functions[name]
        try:
            value = self.get(self.module, name)
        except AttributeError:
            raise Undefined(name) from None
        if isinstance(value, Remote):
            if value.__name__ == "ellipsis object":  # the stub's `...`, however it came to be bound
                raise Undefined(name)
            value.__name__ = name
            self._functions[name] = value
            self.steps.pop()
        return value

    def revoke(self) -> None:
        """A handle to a helper or a model of ours must not outlive the check that gave it."""
        if not self._numbers:
            return
        self.objects[:] = [None] * len(self.objects)
        self._numbers.clear()
        self._functions.clear()

    def call(self, target: Remote, calls: list[Arguments]) -> Iterator[Any]:
        if calls:
            self.steps.append(Step(target, target._method, calls[0]))
        return self._transcribed(target, calls, self.send_calls(target, calls))

    def _transcribed(self, target: Remote, calls: list[Arguments], reply: Reply) -> Iterator[Any]:
        results = self.results(reply, len(calls))
        for index, arguments in enumerate(calls):
            if index:
                self.steps.append(Step(target, target._method, arguments))
            step = self.steps[-1]
            step.result = next(results)
            if reply.changed and reply.changed[0] == index:
                step.changed = reply.changed[1]
            yield step.result

    def get(self, target: Remote, name: str) -> Any:
        step = Step(target, name, None)
        self.steps.append(step)
        step.result = super().get(target, name)
        return step.result

    def exception(self, raised: Raised) -> BaseException:
        builtin: type = builtin_exception(raised)
        error = _catchable_as(builtin)(f"{raised.name}: {raised.text}")
        error.raised = raised
        return error

    def attribute(self, target: object, question: Ask) -> Any:
        """Public methods may be called and public data read. Anything more leads to our globals."""
        name = question.name or "_"
        if name.startswith("_") or isinstance(target, type) or not hasattr(target, name):
            raise AttributeError(f"{type(target).__name__!r} object has no attribute {name!r}")
        value = getattr(target, name)
        if question.action != "call":
            try:
                Packer().pack(value)
            except NotData:
                raise AttributeError(f"{name!r} is not data that can be read") from None
        return value


@functools.cache
def _catchable_as(builtin: type[Exception]) -> type[StudentError]:
    """So that `pytest.raises(ValueError)` works across the pipe."""
    if builtin is Exception:
        return StudentError
    return type(builtin.__name__, (StudentError, builtin), {})


class Student:
    """Each attribute is a top-level name of the submission: its value, or a handle to it."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._link.lookup(name)
