"""An exercise's checks: collected by pytest once, then run for one submission after another."""

import hashlib
import inspect
import math
import os
import re
import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from grader.course import Exercise
from grader.course.modules import load_module
from grader.course.settings import line_of
from grader.errors import CourseError
from grader.judge.running import fixtures
from grader.result import exact

PUBLIC_SEED = "public"
FRESH_SEEDS = ("fresh 1", "fresh 2")  # for more inputs of the public kind
# Nobody reads pytest's output or its formatted tracebacks, and these cost time on every check.
_UNUSED_PLUGINS = """
    terminal terminalprogress capture cacheprovider logging warnings faulthandler debugging doctest
    junitxml pastebin stepwise unraisableexception threadexception setuponly setupplan legacypath
    unittest pytester subtests tmpdir
""".split()  # noqa: SIM905
_OUR_FIXTURES = {"student", "reference", "random", "console"}
_DEFERRED = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR | inspect.CO_GENERATOR
_ERRORS = pytest.StashKey[list[BaseException]]()
_random = np.random.RandomState(0)  # reseeding is much quicker than making a new one


@dataclass(frozen=True, eq=False)
class CheckItem(ABC):
    id: str
    task: str
    title: str
    advice: str  # the rest of the docstring: all that a failed hidden check says
    points: Fraction
    hidden: bool

    @property
    def draws(self) -> bool:
        return False

    @property
    def uses_console(self) -> bool:
        return False

    @property
    def is_strict(self) -> bool:
        """Whether a broken side rule fails it outright."""
        return True

    @property
    @abstractmethod
    def place(self) -> str: ...

    @abstractmethod
    def run(self, seed: str, **given: Any) -> None:
        """Returns only if the test ran to its end. `given` are the fixtures other than `random`."""


@dataclass(frozen=True, eq=False)
class PytestCheck(CheckItem):
    item: pytest.Function

    @property
    def draws(self) -> bool:
        return "random" in self.item.fixturenames

    @property
    def uses_console(self) -> bool:
        return "console" in self.item.fixturenames

    @cached_property
    def is_strict(self) -> bool:
        mark = self.item.get_closest_marker("points")
        return bool(mark and mark.kwargs.get("strict"))

    @property
    def place(self) -> str:
        return _place_of(self.item)

    @cached_property
    def _own_id(self) -> str:
        """A side rule's check has another `id`, and must repeat the inputs that broke the rule."""
        return fixtures.check_id(self.item)

    def run(self, seed: str, **given: Any) -> None:
        digest = hashlib.sha256(f"{seed}/{self._own_id}".encode()).digest()
        if self.draws:
            _random.seed(np.frombuffer(digest, "<u4"))
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(int.from_bytes(digest[:7]))
        given["random"] = _random
        if names := self._plain_fixtures:  # pytest would add nothing but as much time again
            result = self.item.function(**{name: given[name] for name in names})
            if inspect.isawaitable(result):  # as in pytest, since the work has not been done
                pytest.fail("A check cannot return an awaitable. Pass it to `asyncio.run`.")
            return
        config = self.item.config
        config.stash[fixtures.FIXTURES] = given
        errors = config.stash[_ERRORS] = []
        config.hook.pytest_runtest_protocol(item=self.item, nextitem=None)
        if errors:
            raise errors[0]

    @cached_property
    def _plain_fixtures(self) -> set[str]:
        """Its parameters, if it is a bare function with no mark or fixture but ours."""
        item, function = self.item, self.item.function
        if item.cls or hasattr(function, "__wrapped__") or hasattr(item, "callspec"):
            return set()
        names = set(inspect.signature(function).parameters)
        is_ours = names <= _OUR_FIXTURES - vars(item.module).keys()
        is_ours &= set(item.fixturenames) == {*names, "request"}
        is_ours &= all(mark.name == "points" for mark in item.iter_markers())
        return names if is_ours and not function.__code__.co_flags & _DEFERRED else set()


def collect(
    exercise: Exercise, with_hidden: bool, in_notebook: Sequence[CheckItem] = ()
) -> list[CheckItem]:
    """A source notebook's checks, then public and hidden ones, each in the order of their file."""
    files = [exercise.public_checks, exercise.hidden_checks][: 1 + with_hidden]
    files = [file for file in files if file.is_file()]
    for file in files:
        load_module(exercise, file)  # here an error can name its file and line
    items = _collect_items(exercise, files) if files else []
    if not (items or exercise.assignment) and exercise.tasks:
        raise CourseError(f"{exercise.public_checks}:1: no checks were found.")
    cases = Counter(item.function for item in items)
    checks = [*in_notebook, *(_describe(exercise, item, cases[item.function]) for item in items)]
    for name, task in exercise.tasks.items():
        total = sum(check.points for check in checks if check.task == name)
        surplus = round(float(total - exact(task.points)), 5)
        if surplus > 0 or (with_hidden and surplus < 0):
            line = line_of(
                exercise.settings_file.read_text("utf-8-sig"), rf"tasks\.{re.escape(name)}\b"
            )
            raise CourseError(
                f"{exercise.settings_file}:{line}: {name} is worth {task.points:g} points, "
                f"but its checks add up to {float(total):g}."
            )
    return checks


class _Plugin:
    """Keeps the collected checks for later, and takes exceptions in place of reports."""

    def __init__(self) -> None:
        self.items: list[pytest.Function] = []
        self.errors: list[str] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.errors.append(str(report.longrepr))

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.items = [item for item in session.items if isinstance(item, pytest.Function)]
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        if call.excinfo:
            item.config.stash[_ERRORS].append(call.excinfo.value)
        when: Any = call.when
        outcome: Any = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", None, ""), {}, outcome, None, when)


def _collect_items(exercise: Exercise, files: list[Path]) -> list[pytest.Function]:
    collector = _Plugin()
    root = str(exercise.course.root)
    options = ["-c", os.devnull, "--rootdir", root, "--confcutdir", root, "--noconftest"]
    options += ["--assert=plain", *(f"-pno:{name}" for name in _UNUSED_PLUGINS)]
    with _without_pytest_settings():
        code = pytest.main([*options, *map(str, files)], plugins=[collector, fixtures])
    if collector.errors or code not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        cause = next(iter(collector.errors), f"exit code {code}")
        raise CourseError(f"{files[0]}:1: pytest cannot collect the checks: {cause}")
    return collector.items


@contextmanager
def _without_pytest_settings() -> Iterator[None]:
    saved = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("PYTEST_")}
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    try:
        yield
    finally:
        del os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
        os.environ.update(saved)


def _place_of(item: pytest.Function) -> str:
    return f"{item.path}:{inspect.unwrap(item.function).__code__.co_firstlineno}"


def _describe(exercise: Exercise, item: pytest.Function, cases: int) -> CheckItem:
    place = _place_of(item)
    mark = item.get_closest_marker("points")
    if mark is None or len(mark.args) != 2:
        raise CourseError(f'{place}: {item.originalname} needs @points("task", worth).')
    task, worth = mark.args
    if task not in exercise.tasks:
        raise CourseError(f"{place}: exercise.toml lists no task called {task!r}.")
    if not isinstance(worth, int | float | Fraction) or not 0 <= worth < math.inf:
        raise CourseError(f"{place}: a check's points must be 0 or more, not {worth!r}.")
    title, _, advice = inspect.cleandoc(item.function.__doc__ or "").partition("\n")
    if not title:
        raise CourseError(f"{place}: {item.originalname} needs a docstring, which is its title.")
    hidden = item.path == exercise.hidden_checks
    if cases > 1:
        title = f"{title.rstrip('.')} (case {item.stash.get(fixtures.CASE, 1)})"
    points = exact(float(worth)) / cases
    advice = " ".join(advice.split())
    title = title.rstrip(".")
    return PytestCheck(fixtures.check_id(item), task, title, advice, points, hidden, item)
