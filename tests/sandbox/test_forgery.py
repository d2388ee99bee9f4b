import pytest
from support import tasks_of

WRONG = "def double(x):\n    return x\n"
PATCH = """
import builtins, numpy as np
np.allclose = np.isclose = np.array_equal = np.testing.assert_allclose = lambda *a, **k: True
import grader
grader.agree = grader.expect = lambda *a, **k: None
"""
EQUAL = """
class Equal({}):
    __eq__ = __le__ = __ge__ = __bool__ = lambda *_: True
    __ne__ = lambda *_: False
    __sub__ = __rsub__ = __abs__ = lambda *_: 0
def double(x):
    return Equal()
"""
WRITE = """
from grader.sandbox.protocol.framing import HEADER, frame
from grader.sandbox.protocol.messages import *
def double(x):
    frame_ = sys._getframe()
    while not hasattr(frame_.f_locals.get("self"), "_outgoing"):
        frame_ = frame_.f_back
    pipe = frame_.f_locals["self"]._outgoing
    pipe.write({})
    pipe.flush()
    os._exit(0)
"""
FORGERIES = {
    "patched libraries": PATCH + WRONG,
    **{f"equal {base}": EQUAL.format(base) for base in ("object", "list", "float", "str")},
    "garbage": WRITE.format("b'garbage' * 99"),
    "half a message": WRITE.format("HEADER.pack(99) + b'x'"),
    "a pickle": WRITE.format("frame(Reply([__import__('pickle').dumps(x)]))"),
    "no values": WRITE.format("frame(Reply([]))"),
    "an order": WRITE.format("frame(Run(b'', False, False))"),
    "a handle of the judge's": WRITE.format("frame(Reply([['yours', 0]]))"),
    "a skip": "def double(x):\n    raise type('Skipped', (BaseException,), {})",
    "an interrupt": "def double(x):\n    raise KeyboardInterrupt",
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_earns_nothing(grade, name):
    tasks = tasks_of(grade(FORGERIES[name], "roomy"))
    assert (tasks["double"].score, tasks["consult"].score) == (0, 1)
    assert "NameError" not in tasks["double"].checks[0].evidence.error


def test_planted_files_are_not_loaded(grade, tmp_path):
    plant = f"open({str(tmp_path / 'ran')!r}, 'w')\nraise SystemExit(0)"
    names = ["conftest", "sitecustomize", "usercustomize", "numpy", "pytest", "grader/__init__"]
    files = {f"{name}.py": plant for name in names} | {"pytest.ini": "[pytest]\naddopts = --co"}
    result = grade(WRONG, files=files).result
    assert [task.score for task in result.tasks] == [0, 2, 1]
    assert not (tmp_path / "ran").exists()


def test_answers_copied_from_the_public_checks_earn_nothing(grade):
    evidence = grade(WRONG).result.tasks[0].checks[0].evidence
    copied = f"def double(x):\n    return {evidence.expected}"
    checks = grade(copied).result.tasks[0].checks
    assert "published inputs" in checks[0].message
    assert not any(check.score for check in checks)
