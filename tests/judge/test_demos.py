"""Slow demos are left out, and whatever a task depends on never is."""

import pytest
from toy import grade_toy

from grader.submission.dependencies import Dependencies
from grader.submission.document import read_document
from grader.submission.program import Program

TASK = """
import numpy as np
class Model:
    def fit(self, X):
        scale = X * EPS
        return helper(X)
    def predict(self, X):
        return TABLE[0] * scale
def helper(X):
    return X
"""


def left_out(code):
    program = Program(read_document("a.py", (TASK + code).encode()))
    lines = (TASK + code).split("\n")
    return [
        lines[program.instructions[i].node.lineno - 1]
        for i in sorted(Dependencies(program.instructions, ["Model"]).demos)
    ]


@pytest.mark.parametrize(
    "demo",
    [
        "X = np.ones(3)",
        "model = Model().fit(np.ones(3))",
        "for k in range(9): print(Model().predict(k))",
    ],
)
def test_a_demo_can_be_left_out(demo):
    assert left_out(f"EPS = np.float64(1)\n{demo}") == [demo]


@pytest.mark.parametrize(
    "code",
    [
        "base = np.log(2)\nEPS = float(base)",
        "scale = np.sqrt(2)",
        "TABLE = []\nfor n in range(9): TABLE.append(n)",
        "TABLE = []\ndef fill(): TABLE.append(1)\nfill()",
        "def set_up():\n    global EPS\n    EPS = 1\nset_up()",
        "unit = np.ones(1)\ndef later(self): return unit\nModel.score = staticmethod(later)",
        "helper = np.vectorize(helper)",
        "import sys\nsys.setrecursionlimit(5000)",
        "try:\n    import math\nexcept ImportError:\n    print('no')",
    ],
)
def test_what_a_task_may_depend_on_stays(code):
    assert left_out(code) == []


def test_slow_demos_cost_one_allowance_and_no_points(tmp_path):
    code = "def demo():\n    while True: pass\n" + "demo()\n" * 30
    code += "UNIT = float(np.ones(1)[0])\ndef total(v): return UNIT * sum(v)\n"
    result = grade_toy(tmp_path, code, {"course.toml": "[rules]\nload_seconds = 0.3"}).result
    assert result.score == 9
    assert sorted("later demos" in note.message for note in result.notes) == [False, True]
