"""What the judge knows to be right: from the solutions, or from a handout's recording of them."""

import functools
import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import msgspec
import pytest

from grader.checks.declarations import Mistake, Probe
from grader.checks.failure import InvalidCredit
from grader.course import Exercise
from grader.course.modules import course_error, load_module, workplace_of
from grader.errors import CourseError
from grader.judge.catalogue import Catalogue, Known
from grader.judge.helper_tape import HelperTape
from grader.judge.local import LocalSession
from grader.judge.outcome import Outcome, run_check
from grader.judge.reference import Reference
from grader.judge.session import Session
from grader.judge.signature import LazySignature, Signature, take_signature
from grader.judge.suite import PUBLIC_SEED, CheckItem
from grader.judge.tape import Taped
from grader.result import Diagnosis

T = TypeVar("T")


class Recording(msgspec.Struct):
    """A handout's `recorded.bin`. It holds outputs for public inputs, and no code."""

    tape: dict[str, Any] = {}
    catalogues: dict[str, Catalogue] = {}
    picture: str = ""
    helper_calls: dict[str, Any] = {}
    version: int = 1


class Answers(ABC):
    reference: Any

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise

    @abstractmethod
    def catalogue(self, task: str) -> Catalogue: ...

    @abstractmethod
    def right_picture(self) -> str: ...

    def helper(self, task: str) -> Callable[..., Any] | None:
        """The right implementation of a task, if there is one to serve."""
        return None

    def helper_fell_short(self) -> bool:
        """Whether, since this was last asked, a served helper had no answer to a call."""
        return False

    def vouch_for(self, check: CheckItem, seed: str) -> None:  # noqa: B027
        """Raises `CourseError` if the reference fails this check too."""

    def probes(self, task: str) -> list[Probe]:
        return [p for p in self._declared(self.exercise.probes, Probe) if p.task == task]

    @property
    def caption(self) -> str:
        return " ".join((inspect.getdoc(self._picture) or "").split())

    def draw(self, session: Session) -> str:
        with warnings.catch_warnings(action="ignore"), session.attempt() as student:
            return str(self._picture(student).svg())

    @functools.cached_property
    def _picture(self) -> Any:
        module = load_module(self.exercise, self.exercise.picture)
        if not hasattr(module, "picture"):
            raise CourseError(f"{self.exercise.picture}:1: it must define picture(student).")
        return module.picture

    def _declared(self, path: Path, kind: type[T]) -> list[T]:
        if not path.is_file():
            return []
        declared: list[Any] = [
            value
            for value in vars(load_module(self.exercise, path)).values()
            if type(value) is kind
        ]
        for item in declared:
            if item.task not in self.exercise.tasks:
                raise CourseError(f"{path}:{item.line}: exercise.toml lists no task {item.task!r}.")
        return declared


class LiveAnswers(Answers):
    """Everything is worked out on first need, and once for the whole class."""

    def __init__(self, exercise: Exercise) -> None:
        super().__init__(exercise)
        self._names = dict(vars(load_module(exercise, exercise.reference)))
        oracle = vars(load_module(exercise, exercise.oracle)) if exercise.oracle.is_file() else {}
        self.reference = Reference(oracle | self._names)
        self._catalogues: dict[str, Catalogue] = {}
        self._vouched: set[tuple[str, str]] = set()
        self._right_picture = ""

    def session(self, mistake: Mistake | None = None) -> LocalSession:
        """The reference, or the reference with one task overridden."""
        override = {mistake.task: mistake.implementation} if mistake else {}
        names, folder = SimpleNamespace(**self._names | override), str(self.exercise.private)
        session = LocalSession(names, self.exercise.rules, lambda file: file.startswith(folder))
        session.workplace = workplace_of(self.exercise)
        return session

    def mistakes(self) -> list[Mistake]:
        return self._declared(self.exercise.mistakes, Mistake)

    def signature(self, task: str, mistake: Mistake | None = None) -> Signature:
        return take_signature(self.probes(task), self.session(mistake)) or []

    def catalogue(self, task: str) -> Catalogue:
        if task not in self._catalogues:
            probes = self.probes(task)
            known = [
                Known(
                    Diagnosis(id=mistake.id, message=mistake.message),
                    LazySignature(probes, functools.partial(self.session, mistake)),
                )
                for mistake in self.mistakes()
                if mistake.task == task
            ]
            self._catalogues[task] = Catalogue(self.signature(task), known)
        return self._catalogues[task]

    def right_picture(self) -> str:
        try:
            self._right_picture = self._right_picture or self.draw(self.session())
        except CourseError:
            raise
        except Exception as error:
            raise course_error(self.exercise, error, self.exercise.picture) from error
        return self._right_picture

    def helper(self, task: str) -> Callable[..., Any] | None:
        return self._names[task] if callable(self._names.get(task)) else None

    def vouch_for(self, check: CheckItem, seed: str) -> None:
        if (check.id, seed) not in self._vouched:
            self._must_pass(check, self.reference, seed)
            self._vouched.add((check.id, seed))

    def _must_pass(self, check: CheckItem, reference: Any, seed: str) -> None:
        try:
            outcome = run_check(check, self.session(), reference, seed)
        except InvalidCredit as error:
            raise course_error(self.exercise, error, check.item.path) from error
        if not outcome.passed:
            cause = self._cause(outcome)
            raise CourseError(f"{cause} (The reference itself fails {check.item.name}.)")

    def _cause(self, outcome: Outcome) -> str:
        if outcome.raised and outcome.raised.frames:
            file, line = outcome.raised.frames[-1]
            return f"{file}:{line}: {outcome.raised.name}: {outcome.raised.text}"
        if isinstance(outcome.error, pytest.FixtureLookupError):
            known = "there are student, reference and random"
            return f"{outcome.check.place}: no fixture is called {outcome.error.argname}; {known}."
        if outcome.error is None:
            return f"{outcome.check.place}: {outcome.message}"
        return str(course_error(self.exercise, outcome.error, outcome.check.item.path))

    def record(self, checks: list[CheckItem]) -> Recording:
        recording = Recording({}, {t: self.catalogue(t).in_full() for t in self.exercise.tasks})
        for check in checks:
            if not check.hidden:
                self._must_pass(check, Taped(recording.tape, self.reference), PUBLIC_SEED)
        recording.picture = self.right_picture() if self.exercise.picture.is_file() else ""
        return recording


class RecordedAnswers(Answers):
    def __init__(self, exercise: Exercise, recording: Recording | None = None) -> None:
        super().__init__(exercise)
        try:
            self._recording = recording or msgspec.msgpack.decode(
                exercise.recording.read_bytes(), type=Recording
            )
        except (OSError, msgspec.MsgspecError) as error:
            raise CourseError(
                f"{exercise.recording}: {error}. An exercise needs either its folder in solutions/ "
                "or this file, which `grade release` writes."
            ) from None
        self.reference = Taped(self._recording.tape)
        self._helpers = HelperTape(self._recording.helper_calls)

    def helper(self, task: str) -> Callable[..., Any] | None:
        return self._helpers.player(task)

    def helper_fell_short(self) -> bool:
        missed, self._helpers.missed = self._helpers.missed, False
        return missed

    def catalogue(self, task: str) -> Catalogue:
        return self._recording.catalogues.get(task, Catalogue())

    def right_picture(self) -> str:
        return self._recording.picture
