"""The author's guide and the example course do what they say."""

import re
import shutil

from sources import cell, grade_changed, losses, source_course
from support import ROOT, grade_source, run_grade, tasks_of, verdict_on, write_files

from grader.authoring.new import scaffold
from grader.course import Course
from grader.judge.grader import Grader

GUIDE = (ROOT / "docs" / "author.md").read_text(encoding="utf-8")
EXAMPLE = ROOT / "examples" / "pandas-course"
MORE_ANSWERS = """
def commonest(labels): return max(labels, key=labels.count)
def pick(n, rng): return rng.integers(n)
def loss(w): return (w**2).sum()
def gradient(w): return 2 * w
"""


def test_three_tasks_take_under_sixty_lines(tmp_path):
    files = dict(re.findall(r"^`(\S+/\S+)`\n\n```\w+\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL))
    assert files.keys() == scaffold("scaling").keys()
    assert sum(text.count("\n") for text in files.values()) < 60
    with Grader(Course(write_files(tmp_path, files))) as grader:
        exercise = grader.course.exercise("scaling")
        assert len(exercise.tasks) == 3
        assert verdict_on(grader, exercise.name, 2).problems == []


def test_the_other_kinds_of_check_tell_right_from_wrong(tmp_path):
    section = GUIDE.partition("## Other kinds of answer")[2].partition("\n## ")[0]
    checks = "\n".join(re.findall(r"```python\n(.*?)```", section, re.DOTALL))
    tasks = re.findall(r'@points\("(\w+)"', checks)
    helpers = "as_labels, expect, expect_gradient, expect_one_of, expect_uniform, points, require"
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    right = (EXAMPLE / "solutions/buses/reference.py").read_text() + MORE_ANSWERS
    checks = f"import numpy as np\nfrom grader import {helpers}\n{checks}"
    files = {
        "exercises/buses/exercise.toml": 'title = "All"\nrules.load_seconds = 20\n'
        + "".join(f"tasks.{task}.points = 1\n" for task in tasks),
        "exercises/buses/test_public.py": "",
        "solutions/buses/test_hidden.py": checks,
        "solutions/buses/reference.py": right,
    }
    wrong = right.replace("max(", "min(").replace("integers(n)", "integers(n - 1)")
    wrong = wrong.replace("2 * w", "w").replace(
        '("trips.csv")', '("trips.csv").eval("late = 1 - late")'
    )
    with Grader(Course(write_files(tmp_path, files))) as grader:
        assert grade_source(grader, "buses", right).result.score == len(tasks) == 6
        record = grade_source(grader, "buses", wrong)
    assert {check.status for t in tasks_of(record).values() for check in t.checks} == {"failed"}


def test_the_example_passes_a_strict_verification():
    run = run_grade("verify", "--strict", "--seeds", 1, "--no-kernel", cwd=EXAMPLE)
    assert run.returncode == 0, run.stdout


PROGRAMS = """
import matplotlib.pyplot as plt
class Jar:
    def __init__(self, capacity): self.size = 0
    def deposit(self, n): self.size += n
    def __str__(self): return "🍪" * self.size
def main():
    print(f"Leave ${float(input()[1:]) * float(input()[:-1]) / 100:.2f}")
def plot(values):
    _, axes = plt.subplots()
    axes.plot(values); axes.set_xlabel("day")
    return axes
def products(X): return X @ X.T
"""


def test_the_other_kinds_of_exercise_tell_right_from_wrong(tmp_path):
    section = GUIDE.partition("## Other kinds of exercise")[2]
    checks = "\n".join(re.findall(r"```python\n(.*?)```", section, re.DOTALL))
    files = {
        "exercises/all/exercise.toml": 'title = "All"\n'
        + "".join(f"tasks.{task}.points = 1\n" for task in ("Jar", "main", "plot", "products")),
        "exercises/all/test_public.py": f"from grader import *\n{checks}",
        "solutions/all/reference.py": PROGRAMS,
    }
    wrong = PROGRAMS.replace("+= n", "+= 1").replace(".2f", ".1f").replace("day", "")
    wrong = wrong.replace("X @ X.T", "[[(a * b).sum() for a in X] for b in X]")
    with Grader(Course(write_files(tmp_path, files))) as grader:
        scores = [grade_source(grader, "all", code).result.score for code in (PROGRAMS, wrong)]
    assert scores == [4, 0]


def test_the_guides_notebook_is_a_source(tmp_path):
    listing = re.search(r"```text\n(raw .*?)```", GUIDE, re.DOTALL)[1]
    parts = re.split(r"(?m)^(raw|Markdown|code) +", listing.replace("\n          ", "\n"))[1:]
    cells = [cell(text, kind.lower()) for kind, text in zip(parts[::2], parts[1::2], strict=True)]
    with Grader(source_course(tmp_path, cells, settings="")) as grader:
        assert losses(grade_changed(grader, "lab")) == {}
        assert losses(grade_changed(grader, "lab", "len(values)", "2")) == {"q1_2": 1}
