import pytest
from release.small_course import snapshot
from support import BUNDLED_COURSE, run_grade, write_files

from grader.course import Course


def test_all_some_or_none_each_with_its_own_seed(tmp_path):
    title = 'ML "101" \\ für alle'
    for arguments in (["all"], ["some", "exercise3", "--title", title], ["none", "--empty"]):
        assert run_grade("init", *arguments, cwd=tmp_path).returncode == 0
    every, some, none = (Course(tmp_path / name) for name in ("all", "some", "none"))
    assert (every.names(), some.names(), none.names()) == (
        BUNDLED_COURSE.names(),
        ["exercise3"],
        [],
    )
    assert all(exercise.reference.is_file() for exercise in every.exercises())
    assert some.settings.title == title
    seeds = {course.seed for course in (every, some, none)}
    assert len(seeds) == 3 and all(len(seed) >= 32 for seed in seeds)
    assert "\nsolutions" not in (some.root / ".gitignore").read_text()


def test_an_empty_course_is_found_from_inside(tmp_path, monkeypatch):
    write_files(tmp_path, {"README.md": "Ours"})
    assert run_grade("init", ".", "--empty", cwd=tmp_path).returncode == 0
    monkeypatch.chdir(tmp_path)
    assert Course.find().root == tmp_path.resolve()
    assert (tmp_path / "README.md").read_text() == "Ours"


@pytest.mark.parametrize("name", ["solutions/seed.txt", ".gitignore", "exercises/mine/mine.py"])
def test_nothing_is_overwritten(tmp_path, name):
    write_files(tmp_path, {name: "mine"})
    done = run_grade("init", ".", "exercise3", cwd=tmp_path)
    assert (done.returncode, snapshot(tmp_path)) == (2, {name: b"mine"})
    assert f"already has {name.partition('/')[0]}" in done.stderr


def test_an_unknown_exercise_is_named(tmp_path):
    done = run_grade("init", "course", "exercise3", "exercise99", cwd=tmp_path)
    assert (done.returncode, snapshot(tmp_path)) == (2, {})
    assert "exercise99" in done.stderr
