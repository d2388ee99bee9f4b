"""From `grade init` to the staff's marks, through the generated workflows' own shell steps."""

import csv
import json
import shutil
import subprocess

import pytest
from ci import stand_ins
from ci.stand_ins import commit, git, obeyed, run_job
from support import BUNDLED_COURSE, ROOT, reference_source, reference_with, run_grade, write_files

WORK = "exercises/exercise3/exercise3.py"
REGRADE = ROOT / "templates/ci/regrade.yml"
WRONG = "def best_split(X, y):\n    raise ValueError('\\n::warning::forged\\n##[error]forged')\n"
STAFF = {
    "github.event.repository.visibility": "private",
    "github.repository_owner": "school",
    "secrets.CLASS_TOKEN": "stand-in",
    "inputs.organization": "",
    "inputs.prefix": "hw1",
    "inputs.exercises": "exercise3",
}


def tools_in(folder):
    tools = stand_ins.python_without_grader(folder)
    stand_ins.program(tools / "gh", stand_ins.GH)
    stand_ins.program(tools / "sleep", "")
    return tools


def test_from_init_to_the_staffs_regrade(tmp_path):
    course, handout, hub = tmp_path / "course", tmp_path / "handout", tmp_path / "hub"
    assert run_grade("init", course, "exercise3", cwd=tmp_path).returncode == 0
    assert run_grade("release", handout, "--no-kernel", cwd=course).returncode == 0
    assert run_grade("ci", "staff", cwd=course).returncode == 0
    commit(course)
    commit(handout)

    pushes = {
        "hw1-s001": {WORK: reference_source("exercise3")},
        "hw1-s002": {WORK: reference_with("exercise3", WRONG)},
        "hw1-s003": {"exercises/exercise3/test_public.py": "", "grader/version.py": "1 / 0"},
        "hw10-s001": {},
    }
    for name, files in pushes.items():
        git("clone", "--bare", handout, hub / "school" / name, cwd=tmp_path)
        git("clone", hub / "school" / name, name, cwd=tmp_path)
        commit(write_files(tmp_path / name, files))
        git("push", cwd=tmp_path / name)

    checkout, tools = tmp_path / "checkout", tools_in(tmp_path / "student-runner")
    git("clone", hub / "school/hw1-s002", checkout, cwd=tmp_path)
    push = run_job(checkout / ".github/workflows/grade.yml", checkout, tools, tmp_path / "temp1")
    assert push.code == 1, push.log
    (annotation,) = obeyed(push.log)
    line = (checkout / WORK).read_text().count("\n")
    assert annotation.startswith(f"::error file={WORK},line={line},title=exercise3%2C best_split")
    assert "Public checks only" in push.summary
    assert "best_split" in (checkout / "feedback/exercise3.html").read_text()
    assert git("status", "--porcelain", cwd=checkout) == ""
    installed = next(tools.parent.glob("lib/*/site-packages/grader"))
    assert sorted(path.name for path in (installed / "bundled").iterdir() if path.is_dir()) == [
        "exercises",
        "templates",
    ]

    # What other build tools leave behind is neither work nor a course.
    shutil.copytree(handout / "exercises", checkout / "build/lib/exercises")
    at_home = subprocess.run(
        [tools / "grade", "exercise3", "--json"], cwd=checkout, capture_output=True
    )
    self_check = json.loads(at_home.stdout)
    assert f"## {self_check['score']:g} / {self_check['max_score']:g} on" in push.summary

    staff = tmp_path / "staff"
    git("clone", course, staff, cwd=tmp_path)
    regrade = run_job(
        staff / ".github/workflows/regrade.yml",
        staff,
        tools_in(tmp_path / "staff-runner"),
        tmp_path / "temp2",
        STAFF,
        GITHUB_REPOSITORY="school/course",
        STAND_IN_HUB=str(hub),
    )
    assert (regrade.code, obeyed(regrade.log)) == (0, []), regrade.log
    with open(staff / "graded/grades.csv", encoding="utf-8-sig") as file:
        marks = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
    exercise = BUNDLED_COURSE.exercise("exercise3")
    without_split = exercise.points - exercise.tasks["best_split"].points
    assert marks == {"s001": exercise.points, "s002": without_split, "s003": 0}
    marked = json.loads((staff / "graded/results/s002.json").read_text())
    assert public_verdicts(marked) == public_verdicts(self_check)


def public_verdicts(result):
    checks = (check for task in result["tasks"] for check in task["checks"])
    return [(c["id"], c["status"], c["score"]) for c in checks if not c["hidden"]]


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"github.event.repository.visibility": "public"}, "Make this repository private"),
        ({"secrets.CLASS_TOKEN": ""}, "a secret named CLASS_TOKEN"),
        ({"inputs.prefix": '"; touch ran; $(touch ran) *'}, "no repository with that prefix"),
        ({}, "does not appear to be a git repository"),
    ],
)
def test_the_staffs_run_stops_with_the_cause(tmp_path, changes, complaint):
    (tmp_path / "hub/school/hw1-damaged").mkdir(parents=True)
    job = run_job(
        REGRADE,
        tmp_path,
        tools_in(tmp_path / "runner"),
        tmp_path / "temp",
        STAFF | changes,
        only=None if "private" in complaint else "Clone the class",
        GITHUB_REPOSITORY="school/course",
        STAND_IN_HUB=str(tmp_path / "hub"),
    )
    assert job.code != 0 and complaint in job.log
    assert not (tmp_path / "ran").exists()


def test_a_release_from_an_installed_wheel(tmp_path):
    tools = stand_ins.python_without_grader(tmp_path / "venv")
    for command in (
        [tools / "python", "-m", "pip", "install", ROOT],
        [tools / "grade", "init", "course", "exercise3"],
        [tools / "grade", "release", "handout", "--no-kernel", "--course", "course"],
    ):
        subprocess.run(command, cwd=tmp_path, env=stand_ins.clean_environment(), check=True)
    handout = tmp_path / "handout"
    assert not [*handout.rglob("solutions"), *handout.rglob("bundled"), *handout.rglob("*.pyc")]
    assert "solutions" not in (handout / "pyproject.toml").read_text()
    assert (handout / "grader/LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert (handout / "templates/base.html").is_file()
