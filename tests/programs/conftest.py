import textwrap

import pytest
from support import grade_files, notebook_of
from toy import RIGHT, toy_course

from grader.judge.grader import Grader

CHANGES = {
    "course.toml": "[rules]\nload_seconds = 0.5\ncpu_seconds = 1",
    "exercises/toy/unit.txt": "1",
}


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    with Grader(toy_course(tmp_path_factory.mktemp("course"), CHANGES)) as grader:
        yield grader


@pytest.fixture(scope="session")
def grade(toy):
    """The Record of the right answer, followed by this code or these cells."""

    def grade(*code, files=None, path="toy.py"):
        parts = [RIGHT, *map(textwrap.dedent, code)]
        text = notebook_of(*parts) if path.endswith(".ipynb") else "\n".join(parts)
        record = grade_files(toy, "toy", {path: text} | (files or {}))
        assert not record.staff.fault
        return record

    return grade
