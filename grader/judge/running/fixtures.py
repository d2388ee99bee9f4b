"""What pytest needs to collect and run a check: its file, its mark and its fixtures.

Every pytest run on the machine loads this module, so it imports the rest only for a check.
"""

from collections.abc import Generator, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from grader.course import Exercise

FIXTURES = pytest.StashKey[dict[str, Any]]()  # set by whoever runs the check
CASE = pytest.StashKey[int]()  # of a parametrised check, from 1


class CheckFile(pytest.Module):
    @property
    def exercise(self) -> "Exercise":
        from grader.course import Course, Exercise

        return Exercise(Course(self.path.parents[2]), self.path.parent.name)

    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        from grader.course.modules import load_module

        self.obj = load_module(self.exercise, self.path)
        marks = getattr(self.obj, "pytestmark", [])
        for mark in marks if isinstance(marks, list) else [marks]:
            self.add_marker(mark)
        return super().collect()


def check_id(item: pytest.Function) -> str:
    """Such as `hidden/test_ties/2`. pytest's own id would spell out a hidden case's parameters."""
    parts = [item.path.stem.removeprefix("test_"), item.cls and item.cls.__name__]
    parts += [item.originalname, item.stash.get(CASE, None)]
    return "/".join(map(str, filter(None, parts)))


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "points(task, worth): a check of that task")


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> CheckFile | None:
    if module_path.name not in ("test_public.py", "test_hidden.py") or len(module_path.parts) < 4:
        return None
    settings = module_path.parents[2] / "exercises" / module_path.parent.name / "exercise.toml"
    return CheckFile.from_parent(parent, path=module_path) if settings.is_file() else None


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem() -> Generator[None, Any, Any]:
    made = yield
    for number, item in enumerate(made if isinstance(made, list) else [], 1):
        if hasattr(item, "callspec"):
            item.stash[CASE] = number
    return made


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    """The submission's top-level names."""
    return request.config.stash[FIXTURES]["student"]


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Any:
    """The names in the exercise's reference and oracle, or their recorded outputs."""
    return request.config.stash[FIXTURES]["reference"]


@pytest.fixture
def random(request: pytest.FixtureRequest) -> Any:
    """A seeded `numpy.random.RandomState`, whose stream NumPy keeps the same in every version."""
    return request.config.stash[FIXTURES]["random"]


@pytest.fixture
def console(request: pytest.FixtureRequest) -> Any:
    """`console.type(text)` feeds the student's input, and `console.output` is what they printed."""
    return request.config.stash[FIXTURES]["console"]
