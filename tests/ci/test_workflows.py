import os
import shutil
import subprocess

import pytest
import yaml
from release.small_course import small_course
from support import ROOT, run_grade

from grader.reports.templating import render

WORKFLOWS = {
    "grade.yml": render("handout/grade.yml.j2", classroom=False),
    "classroom.yml": render("handout/grade.yml.j2", classroom=True),
    "regrade.yml": (ROOT / "templates/ci/regrade.yml").read_text(),
    **{path.name: path.read_text() for path in (ROOT / ".github/workflows").glob("*.yml")},
}


@pytest.mark.parametrize("name", WORKFLOWS)
def test_actionlint_finds_nothing(name):
    if not shutil.which("actionlint") and not os.environ.get("CI"):
        pytest.skip("actionlint is not installed")
    done = subprocess.run(
        ["actionlint", "-"], input=WORKFLOWS[name], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", WORKFLOWS)
def test_least_permissions_and_nothing_spliced_into_shell(name):
    workflow = yaml.safe_load(WORKFLOWS[name])
    assert workflow["permissions"] == {"contents": "read"}
    (job,) = workflow["jobs"].values()
    assert not [step for step in job["steps"] if "${{" in step.get("run", "")]
    settings = {
        step["uses"].partition("@")[0]: step["with"] for step in job["steps"] if "uses" in step
    }
    assert settings["actions/checkout"]["persist-credentials"] is False
    assert settings["actions/setup-python"]["cache"] == "pip"


def test_the_staffs_workflow_needs_a_course(tmp_path):
    done = run_grade("ci", "staff", cwd=tmp_path)
    assert done.returncode == 2 and "grade init" in done.stderr


def test_the_staffs_edits_to_their_workflow_are_kept(tmp_path):
    small_course(tmp_path)
    assert run_grade("ci", "staff", cwd=tmp_path).returncode == 0
    workflow = tmp_path / ".github/workflows/regrade.yml"
    workflow.write_text("edited")
    assert "Kept your edited" in run_grade("ci", "staff", cwd=tmp_path).stdout
    assert workflow.read_text() == "edited"
