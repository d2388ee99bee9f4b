"""A course of the tests' own. `tight` has low limits, so that meeting them is quick."""

import textwrap

import pytest
from support import grade_files, write_files

from grader.course import Course
from grader.judge.grader import Grader

RIGHT = """
def double(x):
    return [2 * item for item in x]

def total(x):
    return sum(double(x))

def consult(model, x):
    return model.predict(x)
"""
SETTINGS = """
title = "Tiny"
[tasks.double]
points = 4
[tasks.total]
points = 2
uses = ["double"]
[tasks.consult]
points = 1
[rules]
"""
TIGHT = """
cpu_seconds = 0.25
load_seconds = 0.4
memory_mb = 128
disk_mb = 2
result_mb = 1
threads = 8
"""
PUBLIC = '''
import numpy as np
from grader import agree, expect, points

class Model:
    size = 3

    def __init__(self):
        self.inner = self.__class__
        self._secret = "private"

    def predict(self, x):
        return [item + 1 for item in x]

    def spin(self):
        while True:
            pass

    def grow(self):
        self._kept = [getattr(self, "_kept", None), np.empty(2**24)]

    def call(self, function):
        return function()

@points("double", 1)
def test_double(student, reference, random):
    """Double"""
    agree(student.double, reference.double, [random.randint(1, 99, 3).tolist()])

@points("total", 1)
def test_total(student, reference, random):
    """Total"""
    agree(student.total, reference.total, [random.randint(1, 99, 3).tolist()])

@points("consult", 1)
def test_consult(student):
    """Consult"""
    expect(student.consult(Model(), [1, 2]), [2, 3])
'''
HIDDEN = '''
import pytest
from grader import agree, points

@points("double", 3)
@pytest.mark.parametrize("length", [2, 3, 4])
def test_hidden_double(student, reference, length):
    """Hidden double"""
    agree(student.double, reference.double, [[7351902] * length])

@points("total", 1)
def test_hidden_total(student, reference):
    """Hidden total"""
    agree(student.total, reference.total, [[7351902, 0]])
'''
PROBES = """
from grader import probe

@probe("double", [[1], [2], [3]])
def double(student, x):
    return student.double(x)

@probe("total", [[1], [2], [3]])
def total(student, x):
    return student.total(x)
"""
PICTURE = '''
from grader import Chart

def picture(student):
    """Doubled"""
    chart = Chart((0, 1), (0, 9), "x", "y")
    chart.text(0, 0, str(student.double([1])))
    return chart
'''


@pytest.fixture(scope="session")
def make_course():
    def make(root):
        for name, rules in {"tight": TIGHT, "roomy": "cpu_seconds = 5\nload_seconds = 20"}.items():
            public = {"exercise.toml": SETTINGS + rules, "test_public.py": PUBLIC}
            public |= {"probes.py": PROBES, "picture.py": PICTURE, "data/given.csv": "a,b\n1,2\n"}
            write_files(root / "exercises" / name, public)
            private = {"reference.py": RIGHT, "test_hidden.py": HIDDEN}
            write_files(root / "solutions" / name, private)
        write_files(root, {"solutions/seed.txt": "seed-4406118", ".git/packed": RIGHT})
        return Course(root)

    return make


@pytest.fixture(scope="session")
def tiny(make_course, tmp_path_factory):
    with Grader(make_course(tmp_path_factory.mktemp("course"))) as grader:
        yield grader


@pytest.fixture(scope="session")
def right():
    return RIGHT


@pytest.fixture(scope="session")
def grade(tiny):
    """The Record of the right answer followed by `code`."""

    def grade(code, exercise="tight", files=None, grader=tiny):
        source = f"import os, sys, threading, time\n{RIGHT}\n{textwrap.dedent(code)}"
        record = grade_files(grader, exercise, {f"{exercise}.py": source, **(files or {})})
        assert not record.staff.fault
        return record

    return grade


@pytest.fixture(scope="session")
def consult(grade):
    """The check of `consult` when `body` runs before its right answer. No other task may suffer."""

    def consult(body, top="", **options):
        body = textwrap.indent(textwrap.dedent(body), "    ")
        code = (
            f"{textwrap.dedent(top)}\ndef consult(model, x):\n{body}\n    return model.predict(x)"
        )
        result = grade(code, **options).result
        assert [task.score for task in result.tasks[:2]] == [4, 2]
        assert not result.notes
        return result.tasks[2].checks[0]

    return consult


@pytest.fixture
def confined(tiny):
    from grader.sandbox.control.launcher import is_confined

    if not is_confined(tiny.launcher("tight").confinement()):
        pytest.skip("this machine offers no confinement")
