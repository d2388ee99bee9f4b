import json
import shutil
import tomllib

import nbformat
import pytest
from release import small_course as small
from release.small_course import small_course, snapshot
from support import (
    BUNDLED_COURSE,
    ROOT,
    grade_source,
    reference_with,
    run_grade,
    tasks_of,
    write_files,
)

from grader.authoring.release.handout import release
from grader.authoring.verify.mutants import mutants_of
from grader.authoring.verify.verdicts import require_verified
from grader.course import Course
from grader.errors import CourseError, UsageError
from grader.judge.grader import Grader

STUB, NOTEBOOK = "exercises/stats/stats.py", "exercises/stats/stats.ipynb"
IN_NATS = """
def entropy(labels):
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return -np.sum(shares * np.log(shares))
"""
OVERVIEW = {
    "exercises/README.md": "![The map](pictures/course%20map.svg)",
    "exercises/pictures/course map.svg": "<svg/>",
    "exercises/draft.md": "Not linked.",
}


def publish(course, folder, *names, **options):
    return release(course, names, folder, **options).changes


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    root = tmp_path_factory.mktemp("release")
    litter = {"exercises/stats/.ipynb_checkpoints/stats-checkpoint.ipynb": small.REFERENCE}
    small_course(root / "course", OVERVIEW | litter)
    done = run_grade("release", root / "handout", cwd=root / "course")
    assert done.returncode == 0, done.stderr
    return root


@pytest.fixture
def released(first_release, tmp_path):
    """A course and its handout, free to be changed."""
    shutil.copytree(first_release, tmp_path, dirs_exist_ok=True)
    return Course(tmp_path / "course"), tmp_path / "handout"


def test_what_a_handout_holds(first_release):
    files = snapshot(first_release / "handout")
    own = {name for name in files if not name.startswith(("grader/", "templates/"))}
    stats = "README.md exercise.toml probes.py recorded.bin stats.ipynb stats.py test_public.py"
    assert own == {
        *(f"exercises/stats/{name}" for name in [*stats.split(), "values.csv"]),
        *("exercises/README.md", "exercises/pictures/course map.svg", "course.toml"),
        *("README.md", "pyproject.toml", ".gitignore", ".handout.json"),
        ".github/workflows/grade.yml",
    }
    assert not [name for name in files if "reference.py" in name and "judge" not in name]
    assert b"public checks only" in files["README.md"]
    nbformat.validate(json.loads(files[NOTEBOOK]))


def test_its_project_is_ours_without_the_answers(first_release):
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    text = (first_release / "handout/pyproject.toml").read_text()
    theirs = tomllib.loads(text)["project"]
    assert all(theirs[key] == ours[key] for key in ("scripts", "entry-points"))
    assert set(theirs["dependencies"]) < set(ours["dependencies"])
    assert "solutions" not in text


def test_a_mistake_is_named_without_its_source(first_release):
    with Grader(Course(first_release / "handout")) as grader:
        result = grade_source(grader, "stats", small.FROM_THE_MEAN).result
    assert (result.score, result.max_score, result.hidden_points) == (2, 3, 2)
    assert result.public_only
    assert result.tasks[0].diagnosis.id == "from-the-mean"


@pytest.fixture(scope="module")
def at_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exercise3")
    publish(BUNDLED_COURSE, folder, "exercise3")
    with Grader(Course(folder)) as grader:
        yield grader


def test_self_check_and_staff_agree_on_public_checks(grader, at_home):
    exercise = BUNDLED_COURSE.exercise("exercise3")
    right = exercise.reference.read_text()
    sources = [path.read_text() for path in (exercise.stub, *exercise.alternatives.glob("*.py"))]
    sources += [right, reference_with("exercise3", IN_NATS)]
    sources += [mutant.source for mutant in list(mutants_of(right))[::3][:6]]
    verdicts = set()
    for source in sources:
        both = (
            grade_source(judge, "exercise3", source).result.tasks for judge in (at_home, grader)
        )
        for mine, theirs in zip(*both, strict=True):
            public = [(c.id, c.status, c.score) for c in theirs.checks if not c.hidden]
            assert [(c.id, c.status, c.score) for c in mine.checks] == public, source
            verdicts |= {status for _, status, _ in public}
    assert {"passed", "failed", "not attempted"} <= verdicts


def test_follow_through_is_given_at_home_or_the_helper_is_blamed(at_home):
    usual = reference_with("exercise3", IN_NATS)
    task = tasks_of(grade_source(at_home, "exercise3", usual))["information_gain"]
    assert task.passed and task.followed_through
    unusual = """
def information_gain(labels, feature):
    labels, feature = np.tile(labels, 7), np.tile(feature, 7)
    groups = [labels[feature == value] for value in set(feature)]
    return entropy(labels) - sum(len(g) * entropy(g) for g in groups) / len(labels)
"""
    task = tasks_of(grade_source(at_home, "exercise3", usual + unusual))["information_gain"]
    assert (task.followed_through, task.diagnosis.id) == (False, "broken-helper")
    assert "not recorded" not in repr(task)


def test_an_unchanged_exercise_is_not_written_again(released):
    course, handout = released
    changes = publish(course, handout)
    assert not [name for name in changes.written if name.startswith("exercises/")]
    assert (changes.kept, changes.saved) == ([], [])


def test_work_is_kept_and_the_rest_refreshed(released):
    course, handout = released
    work = {
        STUB: small.REFERENCE,
        "exercises/stats/values.csv": "4\n",
        "exercises/stats/my.py": "1",
    }
    write_files(handout, work | {"exercises/stats/test_public.py": "# gone", "README.md": "Mine"})
    write_files(course.root, {STUB: f"{small.STUB}\nLIMIT = 5\n"})
    for _ in range(2):
        changes = publish(course, handout)
        assert all((handout / name).read_text() == text for name, text in work.items())
        assert sorted(changes.kept) == [STUB, "exercises/stats/values.csv"]
    assert "LIMIT = 5" in (handout / NOTEBOOK).read_text()
    assert "test_short" in (handout / "exercises/stats/test_public.py").read_text()
    assert sorted(snapshot(handout / ".replaced").values()) == [b"# gone", b"Mine"]


def test_a_stub_with_other_line_endings_is_untouched(released):
    course, handout = released
    write_files(handout, {STUB: small.STUB.replace("\n", "\r\n").encode(), NOTEBOOK: "my work"})
    write_files(course.root, {STUB: f"{small.STUB}\nLIMIT = 5\n"})
    assert publish(course, handout).kept == [NOTEBOOK]
    assert "LIMIT = 5" in (handout / STUB).read_text()
    assert (handout / NOTEBOOK).read_text() == "my work"


def test_exercises_add_up_and_withdrawn_files_go(released):
    course, handout = released
    for side in ("exercises", "solutions"):
        shutil.copytree(course.root / side / "stats", course.root / side / "more")
    (course.root / "exercises/more/stats.py").rename(course.root / "exercises/more/more.py")
    (course.root / "exercises/stats/values.csv").unlink()
    publish(course, handout, "more", workflow="classroom")
    assert Course(handout).names() == ["more", "stats"]
    assert not (handout / "exercises/stats/values.csv").exists()
    write_files(handout, {STUB: "my work"})
    shutil.rmtree(course.root / "exercises/stats")
    publish(course, handout)
    assert snapshot(handout / "exercises/stats") == {"stats.py": b"my work"}
    assert list(snapshot(handout / ".github/workflows")) == ["classroom.yml"]


def test_a_refusal_leaves_the_last_release_as_it_was(released):
    course, handout = released
    before = snapshot(handout)
    write_files(course.root, {"exercises/stats/values.csv": small.SEED})
    done = run_grade("release", handout, cwd=course.root)
    assert (done.returncode, snapshot(handout)) == (3, before)
    assert "values.csv holds the secret seed" in done.stderr
    assert small.SEED not in done.stderr


@pytest.mark.parametrize("place", ["course", ".", "course/exercises/x", "course/solutions/x"])
def test_the_course_is_no_destination(tmp_path, place):
    with pytest.raises(UsageError, match="holds a course, or is part of one"):
        publish(small_course(tmp_path / "course"), tmp_path / place)


def test_somebody_elses_folder_is_not_overwritten(tmp_path):
    other = write_files(tmp_path / "other", {"README.md": "A thesis"})
    with pytest.raises(UsageError, match="has its own README.md"):
        publish(small_course(tmp_path / "course"), other)
    assert snapshot(other) == {"README.md": b"A thesis"}


def test_nothing_outside_the_folder_is_touched(released):
    course, handout = released
    before = snapshot(course.root)
    shutil.rmtree(handout / "exercises/stats")
    (handout / "exercises/stats").symlink_to(course.root / "exercises/stats")
    with pytest.raises(UsageError, match="leads out of"):
        publish(course, handout)
    assert snapshot(course.root) == before


def test_a_public_check_that_needs_the_solutions_is_refused(tmp_path):
    course = small_course(tmp_path / "course")
    checks = course.exercise("stats").public_checks
    checks.write_text(f"from . import oracle\n{checks.read_text()}")
    with pytest.raises(CourseError, match=r"(?s)course/exercises/stats/test_public.py:1.*without"):
        publish(course, tmp_path / "handout")


def test_a_notebook_that_fails_in_a_kernel_is_refused(tmp_path):
    demo = 'if __name__ == "__main__":\n    print(__file__)\n'
    course = small_course(tmp_path / "course", {STUB: small.STUB + demo})
    with pytest.raises(CourseError, match="in a kernel.*NameError"):
        release(course, [], tmp_path / "handout", verify=lambda all: require_verified(all, True))
    assert not (tmp_path / "handout").exists()


def test_a_first_use_of_matplotlib_prints_nothing(tmp_path):
    course = small_course(tmp_path / "course", {STUB: f"import matplotlib.pyplot\n{small.STUB}"})
    cold = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    done = run_grade("release", tmp_path / "handout", "--no-kernel", cwd=course.root, env=cold)
    assert (done.returncode, done.stderr) == (0, "")
