"""The pytest plugin: the `student`, `reference` and `random` fixtures, and the `points` mark.

Every pytest run on the machine loads this module, so it imports the rest only for a check.
"""

from collections.abc import Generator
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

FIXTURES = pytest.StashKey[dict[str, Any]]()  # set by whoever runs the item


class CheckFile(pytest.Module):
    @property
    def exercise(self) -> Any:
        from grader.course import Course, Exercise

        return Exercise(Course(self.path.parents[2]), self.path.parent.name)

    def _getobj(self) -> ModuleType:
        from grader.course.modules import load_module

        return load_module(self.exercise, self.path)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "points(task, worth): a check of that task")


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> CheckFile | None:
    if module_path.name not in ("test_public.py", "test_hidden.py") or len(module_path.parts) < 4:
        return None
    settings = module_path.parents[2] / "exercises" / module_path.parent.name / "exercise.toml"
    return CheckFile.from_parent(parent, path=module_path) if settings.is_file() else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    """Only plain pytest comes this way. It reports the verdict that the judge reaches."""
    file = item.getparent(CheckFile)
    if file is not None and isinstance(item, pytest.Function):
        from grader.judge.standalone import report_judges_verdict

        report_judges_verdict(item, file.exercise)
    return (yield)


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
