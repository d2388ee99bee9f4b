import pytest
from support import ROOT, run_grade, verdict_on, write_files

from grader.authoring.new import add_exercise, place_for, scaffold
from grader.cli.root import COMMANDS
from grader.course import Course
from grader.errors import UsageError
from grader.judge.grader import Grader


@pytest.fixture
def course(tmp_path):
    return Course(write_files(tmp_path, {"exercises/.keep": "", "solutions/Taken/notes.txt": ""}))


def test_the_scaffold_verifies(course):
    assert run_grade("new", "week_1", cwd=course.root).returncode == 0
    with Grader(course) as grader:
        verdict = verdict_on(grader, "week_1", 2)
    assert verdict.problems == []


@pytest.mark.parametrize(
    "name",
    ["", "../up", "week-1", "1st", "a\n", "batch", "class", "reference", "test_a", "NUL", "random"],
)
def test_bad_and_reserved_names_are_refused(course, name):
    with pytest.raises(UsageError, match="cannot be called"):
        place_for(course, name, COMMANDS)


def test_nothing_is_replaced(course):
    with pytest.raises(UsageError, match="Taken already exists"):
        place_for(course, "taken", COMMANDS)


def test_a_failed_write_leaves_nothing(course):
    exercise = place_for(course, "week", COMMANDS)
    with pytest.raises(OSError):
        add_exercise(exercise, scaffold("week") | {"solutions/week/reference.py/x": b""})
    assert not exercise.public.exists() and not exercise.private.exists()


def test_the_bundled_course_and_handouts_are_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match="grade init"):
        place_for(Course(ROOT), "week", COMMANDS)
    write_files(tmp_path, {"exercises/one/exercise.toml": ""})
    with pytest.raises(UsageError, match="handout"):
        place_for(Course(tmp_path), "week", COMMANDS)
