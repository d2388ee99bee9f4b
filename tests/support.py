"""Ways to make and grade submissions, for every test file."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

from grader.authoring.verify.parts import PARTS, Extent
from grader.authoring.verify.verification import Verdict
from grader.course import Course
from grader.submission.files import Submission

ROOT = Path(__file__).resolve().parents[1]
BUNDLED_COURSE = Course(ROOT)


def verdict_on(grader, name, seeds, with_kernel=False):
    """What `grade verify` finds, in this process."""
    exercise, extent = grader.course.exercise(name), Extent(seeds, with_kernel)
    return sum((part(grader, exercise, extent) for part in PARTS), Verdict())


def reference_source(exercise):
    return (ROOT / "solutions" / exercise / "reference.py").read_text(encoding="utf-8")


def reference_with(exercise, code):
    """The reference, followed by code that may redefine some of it."""
    return f"{reference_source(exercise)}\n\n{textwrap.dedent(code)}"


def notebook_of(*cells):
    """A notebook's text. A cell is its code, or a dict in the notebook's own format."""
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [c if isinstance(c, dict) else blank | {"source": textwrap.dedent(c)} for c in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def grade_files(grader, exercise, files):
    """The Record for `{name: text or bytes}`."""
    files = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
    return grader.grade(exercise, Submission(student="sample", files=files))


def grade_source(grader, exercise, source):
    return grade_files(grader, exercise, {f"{exercise}.py": source})


def tasks_of(record):
    return {task.name: task for task in record.result.tasks}


def write_files(root, files):
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        )
    return Path(root)


def run_grade(*arguments, cwd, env=None):
    """The `grade` command, as a user runs it."""
    return subprocess.run(
        [sys.executable, "-P", "-m", "grader", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
