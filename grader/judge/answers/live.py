"""The answers of a course that has its solutions."""

import functools
import inspect
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import msgspec
import pytest

from grader.checks.chart import Chart
from grader.checks.declarations import Drawing, Mistake
from grader.checks.failure import InvalidCredit
from grader.course import Exercise
from grader.course.answers import given_modules, right_answers
from grader.course.modules import course_error, data_folder_of, load_module
from grader.errors import CourseError
from grader.judge.answers.base import Answers
from grader.judge.answers.calls import CallCache
from grader.judge.answers.drawings import Scene, scene_of
from grader.judge.answers.recorded import Recording
from grader.judge.answers.recorded_reference import RecordedReference
from grader.judge.answers.reference import Reference
from grader.judge.answers.solution import definitions_in, load_solution
from grader.judge.answers.starter import starter_digests
from grader.judge.cells.answers import CellAnswers, CellRecording
from grader.judge.cells.given import given_in
from grader.judge.diagnosis.catalogue import Catalogue, Known
from grader.judge.diagnosis.signature import LazySignature, Signature, take_signature
from grader.judge.examples.worked import Worked
from grader.judge.running.local import LocalSession
from grader.judge.running.objects import OperatorPlaces, Place
from grader.judge.running.outcome import Outcome, run_check
from grader.judge.running.suite import FRESH_SEEDS, PUBLIC_SEED, CheckItem, PytestCheck
from grader.result import Diagnosis
from grader.sandbox.protocol.operations import NAMED_OPERATORS, OPERATORS, special_methods

MOST_SCENES = 24  # of one check


class LiveAnswers(Answers):
    """Runs the solutions. Each result is computed when first needed, and then reused."""

    def __init__(self, exercise: Exercise) -> None:
        super().__init__(exercise)
        self._module = load_solution(exercise)
        self._names = dict(vars(self._module))
        own = {self._module.__name__, *(m[:-3].replace("/", ".") for m in given_modules(exercise))}
        checks = filter(Path.is_file, (exercise.public_checks, exercise.hidden_checks))
        called = {n for path in checks for n in re.findall(r"\.(\w+)\(", path.read_text("utf-8"))}
        self._has_operators = bool(called & NAMED_OPERATORS) or any(
            not OPERATORS.keys().isdisjoint(special_methods(value))
            for value in self._names.values()
            if isinstance(value, type) and value.__module__ in own
        )
        oracle = vars(load_module(exercise, exercise.oracle)) if exercise.oracle.is_file() else {}
        self.reference = Reference(oracle | self._names, self._module)
        self._catalogues: dict[str, Catalogue] = {}
        self._passed_by_reference: dict[tuple[str, str], set[Place]] = {}
        self._right_picture = ""
        self._scenes: dict[tuple[str, str], dict[str, Callable[[], Chart | None]]] = {}
        self._examples: dict[str, list[Worked]] = {}
        self.starter = starter_digests(exercise)
        if exercise.assignment:
            self.cells = CellAnswers(CellRecording(given_in(exercise.assignment)), False)

    def session(self, mistake: Mistake | None = None) -> LocalSession:
        """A session that runs the reference, with one task replaced by `mistake` if given."""
        override = {mistake.task: mistake.implementation} if mistake else {}
        names = SimpleNamespace(**self._names | override) if mistake else self._module
        folder = str(self.exercise.private)
        session = LocalSession(names, self.exercise.rules, lambda file: file.startswith(folder))
        session.data_folder = data_folder_of(self.exercise)
        return session

    def mistakes(self) -> list[Mistake]:
        declared = self._declared(self.exercise.mistakes, Mistake)
        return [version for mistake in declared for version in mistake.versions()]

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

    def examples(self, task: str, checks: list[CheckItem]) -> list[Worked]:
        from grader.judge.examples.gathering import gather_examples  # only after the verdict

        own = [c for c in checks if isinstance(c, PytestCheck) and c.task == task and not c.hidden]
        if task not in self._examples and own and callable(self._names.get(task)):
            rights = [names[task] for names in (self._names, *self._alternatives) if task in names]
            self._examples[task] = gather_examples(
                task, own, self.session(), self.reference, rights
            )
        return self._examples.get(task, [])

    def right_code(self) -> list[str]:
        return self._right_code

    @functools.cached_property
    def _right_code(self) -> list[str]:
        return [definitions_in(files) for files in right_answers(self.exercise).values()]

    @functools.cached_property
    def _alternatives(self) -> list[dict[str, Any]]:
        found = []
        for code in self._right_code[1:]:
            with suppress(Exception), data_folder_of(self.exercise).entered():
                exec(code, names := {"__name__": self._module.__name__})
                found.append(names)
        return found

    def right_picture(self) -> str:
        try:
            self._right_picture = self._right_picture or self.draw(self.session())
        except CourseError:
            raise
        except Exception as error:
            raise course_error(self.exercise, error, self.exercise.picture) from error
        return self._right_picture

    def right_chart(self, drawing: Drawing, check: CheckItem, seed: str, key: str) -> Chart | None:
        draw = self._scenes_of(drawing, check, seed).get(key)
        return draw() if draw else None

    def _scenes_of(
        self, drawing: Drawing, check: CheckItem, seed: str
    ) -> dict[str, Callable[[], Chart | None]]:
        """The reference's calls in this check. Each is drawn when first asked for."""
        if (check.id, seed) not in self._scenes:
            found = self._scenes[check.id, seed] = {}
            run_check(check, session := self.session(), self.reference, seed)
            calls = list(session.end.calls_made)
            for scene in filter(None, (scene_of(drawing, call, calls) for call in calls)):
                draw = functools.cache(functools.partial(self._draw_right, scene))
                if len(found) < MOST_SCENES:
                    found.setdefault(scene.key, draw)
        return self._scenes[check.id, seed]

    def _draw_right(self, scene: Scene) -> Chart | None:
        try:
            if (chart := scene.draw(self.session())) is not None:
                chart.svg()
        except Exception as error:
            raise course_error(self.exercise, error, self.exercise.picture) from error
        return chart

    def _record_charts(self, checks: list[CheckItem]) -> dict[str, bytes]:
        charts: dict[str, bytes] = {}
        for drawing in self.drawings:
            drawn = {
                f"{check.id}/{key}": zlib.compress(msgspec.msgpack.encode(chart.to_data()))
                for check in checks
                if check.task == drawing.task and not check.hidden
                for key, draw in self._scenes_of(drawing, check, PUBLIC_SEED).items()
                if (chart := draw())
            }
            place = f"{self.exercise.picture}:{drawing.line}"
            if not drawn:
                raise CourseError(f"{place}: it draws no call that a public check makes.")
            if sum(other.task == drawing.task for other in self.drawings) > 1:
                raise CourseError(f"{place}: {drawing.task} has more than one drawing.")
            charts |= drawn
        return charts

    def helper(self, task: str) -> Callable[..., Any] | None:
        right = self._names.get(task)
        if inspect.isfunction(right):
            return _ignoring_extras(right)
        return right if callable(right) else None

    def require_reference_passes(self, check: CheckItem, seed: str) -> None:
        if not isinstance(check, PytestCheck):
            if cause := self.cells and self.cells.failures.get(check.id):
                raise CourseError(f"{check.place}: the solution fails {check.title}: {cause}")
        elif (check.id, seed) not in self._passed_by_reference:
            self._passed_by_reference[check.id, seed] = self._must_pass(check, self.reference, seed)

    def operator_places(self, check: CheckItem, seed: str) -> OperatorPlaces:
        """Those where they reach the reference's, if it has a class with operators."""
        if not self._has_operators or not isinstance(check, PytestCheck):
            return OperatorPlaces(())
        self.require_reference_passes(check, seed)
        return OperatorPlaces(self._passed_by_reference[check.id, seed])

    def _must_pass(self, check: CheckItem, reference: Any, seed: str) -> set[Place]:
        assert isinstance(check, PytestCheck)
        operators = OperatorPlaces(None if self._has_operators else ())
        try:
            outcome = run_check(check, self.session(), reference, seed, operators=operators)
        except InvalidCredit as error:
            raise course_error(self.exercise, error, check.item.path) from error
        if not outcome.passed:
            cause = self._cause(outcome, check)
            raise CourseError(f"{cause} (The reference itself fails {check.item.name}.)")
        return operators.used

    def _cause(self, outcome: Outcome, check: PytestCheck) -> str:
        if outcome.raised and outcome.raised.frames:
            file, line = outcome.raised.frames[-1]
            return f"{file}:{line}: {outcome.raised.name}: {outcome.raised.text}"
        if isinstance(outcome.error, pytest.FixtureLookupError):
            known = "there are student, reference, random and console"
            return f"{check.place}: no fixture is called {outcome.error.argname}; {known}."
        if outcome.error is None:
            return f"{check.place}: {outcome.message}"
        return str(course_error(self.exercise, outcome.error, check.item.path))

    def record(self, checks: list[CheckItem]) -> Recording:
        recording, tasks = self.record_marking(checks), self.exercise.tasks
        recording.catalogues = {task: self.catalogue(task).in_full() for task in tasks}
        recording.examples = {task: self.examples(task, checks) for task in tasks}
        recording.charts = self._record_charts(checks)
        return recording

    def record_marking(self, checks: list[CheckItem]) -> Recording:
        """Enough for a handout's marks, but not to explain a failure."""
        recording = Recording()
        for check in checks:
            if isinstance(check, PytestCheck) and not check.hidden:
                recorder = RecordedReference(CallCache(recording.calls), self.reference)
                self._must_pass(check, recorder, PUBLIC_SEED)
                for seed in FRESH_SEEDS[:1] * check.draws:
                    self._must_pass(check, recorder, seed)
        recording.picture = self.right_picture() if self.picture else ""
        recording.starter = sorted(self.starter)
        if self.cells:
            values = self.cells.recording.values.items()
            public = {test: found for test, found in values if test.startswith("public/")}
            halting = [test for test in self.cells.recording.halting if test.startswith("public/")]
            recording.cells = CellRecording(self.cells.recording.given, public, halting)
        return recording


@functools.lru_cache(maxsize=256)
def _ignoring_extras(function: Callable[..., Any]) -> Callable[..., Any]:
    """The student's helper may have parameters of its own, which their other tasks then pass."""
    spec = inspect.getfullargspec(function)
    most, known = None if spec.varargs else len(spec.args), {*spec.args, *spec.kwonlyargs}

    @functools.wraps(function)
    def helper(*args: Any, **kwargs: Any) -> Any:
        return function(
            *args[:most], **{k: v for k, v in kwargs.items() if spec.varkw or k in known}
        )

    return helper
