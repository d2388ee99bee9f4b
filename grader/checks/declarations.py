"""The decorators that tell the judge what a function in a course's files is for."""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

if TYPE_CHECKING:
    from grader.checks.chart import Chart

F = TypeVar("F", bound=Callable[..., Any])


def points(task: str, worth: float, *, strict: bool = False) -> Callable[[F], F]:
    """Marks a test as a check of `task`. Parametrised cases share its points equally.

    In a `strict` check the side rules are the point, so breaking one fails it.
    """
    import pytest

    mark: Callable[[F], F] = pytest.mark.points(task, worth, strict=strict)
    return mark


class Probe(Struct, frozen=True):
    task: str
    function: Callable[..., Any]
    cases: list[Any]
    line: int


def probe(task: str, cases: Iterable[Any] = ((),)) -> Callable[[Callable[..., Any]], Probe]:
    """Declares `function(student, *case)`, whose value every right answer must share."""
    line = _declared_at(task, "probe")
    return lambda function: Probe(task, function, list(cases), line)


class Drawing(Struct, frozen=True):
    task: str
    method: str
    function: "Callable[..., Chart | None]"
    caption: str
    line: int


def draws(task: str) -> Callable[[Callable[..., Any]], Drawing]:
    """Declares `function(result, *arguments)`, which gives a `Chart` of one call of `task`.

    For `"Class.fit"` it gets the fitted object, and the arguments of `fit` and of the failing call.
    """
    line = _declared_at(task, "draws")
    name, _, method = task.partition(".")
    return lambda f: Drawing(name, method, f, " ".join((f.__doc__ or "").split()), line)


class Mistake(Struct, frozen=True):
    task: str
    id: str
    message: str
    implementation: Any
    line: int = 1
    keeps: float = 0  # the share of its task that a near miss must still earn
    others: tuple["Mistake", ...] = ()  # the further versions that its declaration gave

    def versions(self) -> list["Mistake"]:
        return [replace(self, others=()), *self.others]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.implementation(*args, **kwargs)


class CommonMistake(Struct, frozen=True):
    id: str
    message: str
    bend: Callable[..., Any]
    keeps = 0

    def of(self, task: str, right: Any, *, keeps: float = 0) -> Mistake:
        """Its version in `task`, made from that task's right function or class."""
        if not inspect.signature(self.bend).parameters:
            raise TypeError(f"{self.bend.__name__} has only words, so give it as `like=`")
        declared = mistake(task, like=self, keeps=keeps)(self.bend(right))
        return replace(declared, line=_declared_at(task, "mistake"))


def common_mistake(bend: Callable[..., Any]) -> CommonMistake:
    """Declares an id and a message for several exercises.

    The function may take a task's right version, and return the wrong one.
    """
    return CommonMistake(*_wording(bend), bend)


def mistake(
    task: str,
    *,
    like: Mistake | CommonMistake | str | None = None,
    variants: Mapping[str, Iterable[Any]] | None = None,
    keeps: float = 0,
) -> Callable[[Any], Mistake]:
    """Declares a wrong version of `task`. Its name is the id, its docstring the message.

    `like` adds another behaviour, or another task, to a mistake that is already declared.
    `variants` lists values for a function's keyword arguments, or for a class's attributes. Each
    combination of them is one version of the mistake. A mistake among the values stands for all
    of its own versions. If `like` is the name of a list of mistakes in `variants`, each version
    has the id and message of the one that it was given.
    `keeps` makes it a near miss: `grade verify` requires it to earn that share of the task.
    `like` passes that on.
    """
    line = _declared_at(task, "mistake")
    if not 0 <= keeps < 1:
        raise ValueError(f"`keeps` is a share from 0 to under 1, not {keeps!r}")
    choices = {name: _spread(values) for name, values in (variants or {}).items()}
    if not all(choices.values()):
        raise ValueError("each name in `variants` needs at least one value")
    if isinstance(like, str) and {type(value) for value in choices.get(like, [])} != {Mistake}:
        raise ValueError(f"like={like!r} must name a list of mistakes in `variants`")

    def version(wrong: Any, values: dict[str, Any]) -> Mistake:
        original = values[like] if isinstance(like, str) else like
        words, message = _wording(wrong) if original is None else (original.id, original.message)
        share = keeps or (original.keeps if original else 0)
        return Mistake(task, words, message, _variant(wrong, values), line, share)

    def declare(wrong: Any) -> Mistake:
        combinations = (dict(zip(choices, c, strict=True)) for c in product(*choices.values()))
        first, *others = (version(wrong, values) for values in combinations)
        return replace(first, others=tuple(others))

    return declare


def _spread(values: Iterable[Any]) -> list[Any]:
    return [each for v in values for each in (v.versions() if isinstance(v, Mistake) else [v])]


def _wording(wrong: Any) -> tuple[str, str]:
    message = " ".join(inspect.cleandoc(wrong.__doc__ or "").split())
    if not message:
        raise ValueError(f"the mistake {wrong.__name__} needs a docstring")
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", wrong.__name__).lower(), message


def _variant(wrong: Any, values: dict[str, Any]) -> Any:
    if not values:
        return wrong
    if not isinstance(wrong, type):
        return partial(wrong, **values)
    # A function among the values is a helper to call, not a method.
    names = {n: staticmethod(v) if inspect.isfunction(v) else v for n, v in values.items()}
    return type(wrong.__name__, (wrong,), names)


def _declared_at(task: object, decorator: str) -> int:
    if not isinstance(task, str):
        raise TypeError(f'write @{decorator}("task"), with the name of the task')
    return sys._getframe(2).f_lineno
