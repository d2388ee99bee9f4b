"""The decorators that tell the judge what a function in a course's files is for."""

import inspect
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def points(task: str, worth: float) -> Callable[[F], F]:
    """Marks a test as a check of `task`. Parametrised cases share its points equally."""
    import pytest

    mark: Callable[[F], F] = pytest.mark.points(task, worth)
    return mark


@dataclass(frozen=True)
class Probe:
    task: str
    function: Callable[..., Any]
    cases: list[Any]
    line: int


def probe(task: str, cases: Iterable[Any] = ((),)) -> Callable[[Callable[..., Any]], Probe]:
    """Declares `function(student, *case)`, whose value every right answer must share."""
    line = _declared_at(task, "probe")
    return lambda function: Probe(task, function, list(cases), line)


@dataclass(frozen=True)
class Mistake:
    task: str
    id: str
    message: str
    implementation: Any
    line: int = 1

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.implementation(*args, **kwargs)


def mistake(task: str, *, like: Mistake | None = None) -> Callable[[Any], Mistake]:
    """Declares a wrong version of `task`. Its name is the id, its docstring the message.

    `like` adds another behaviour, or another task, to a mistake that is already declared.
    """
    line = _declared_at(task, "mistake")

    def declare(implementation: Any) -> Mistake:
        if like is not None:
            return Mistake(task, like.id, like.message, implementation, line)
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", implementation.__name__).lower()
        message = " ".join(inspect.cleandoc(implementation.__doc__ or "").split())
        if not message:
            raise ValueError(f"the mistake {implementation.__name__} needs a docstring")
        return Mistake(task, words, message, implementation, line)

    return declare


def _declared_at(task: object, decorator: str) -> int:
    if not isinstance(task, str):
        raise TypeError(f'write @{decorator}("task"), with the name of the task')
    return sys._getframe(2).f_lineno
