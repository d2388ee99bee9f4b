"""`@inside` and `console`."""

import pytest
from single import single_course, verdicts
from support import grade_source

from grader.errors import CourseError
from grader.judge.grader import Grader

PLOT = """
import matplotlib.pyplot as plt
SCALE = 1
def task(xs):
    plt.figure(); plt.plot([SCALE * x for x in xs]); plt.xlabel("day")
    open("log.txt", "w").write(str(len(xs)))
"""
LOOK = """
    from unittest import mock
    import matplotlib.pyplot as plt
    FILE = "log.txt"

    def heights(axes):
        return axes.lines[0].get_ydata()

    @inside
    def log(student):
        return open(FILE).read()

    @inside
    def drawn(student, xs, scale):
        with mock.patch.object(student, "SCALE", scale):
            student.task(xs)
        return heights(plt.gca()), plt.gca().get_xlabel(), log(student)
"""


def test_it_sees_real_objects_files_and_mocks(tmp_path):
    check = """
        expect(drawn(student, [1, 2], scale=3), drawn(reference, [1, 2], scale=3))
        expect(drawn(reference, [4], 2), ([8], "day", "1"))
    """
    wrongs = [PLOT.replace(a, b) for a, b in [("SCALE * ", ""), ("day", "x"), ("len", "sum")]]
    checks = verdicts(single_course(tmp_path, PLOT, check, LOOK), *wrongs)
    assert [check.status for check in checks] == ["failed"] * 3
    assert checks[0].evidence.call == "drawn(student, [1, 2], scale=3)"


def test_an_error_is_traced_to_the_students_line(tmp_path):
    above = "@inside\ndef run(student): return student.task()"
    course = single_course(tmp_path, "def task(): return 1", "expect(run(student), 1)", above)
    (check,) = verdicts(course, "def task():\n    return 1 / 0")
    assert [(check.status, place.line) for place in check.evidence.trace] == [("error", 2)]


def test_only_what_it_names_crosses(tmp_path):
    above = "SECRET = 'kept here'\nSENT = 'goes along'\n@inside\ndef run(student): return SENT"
    check = "assert b'goes along' in run.code and b'kept here' not in run.code; student.task"
    assert verdicts(single_course(tmp_path, "task = 1", check, above)) == []


@pytest.mark.parametrize(
    ("above", "body", "words"),
    [
        ("from . import reference as right", "right.task()", "part of reference.py"),
        ("from .reference import task\ndef deep(): return task()", "deep()", "part of reference"),
        ("", "expect(student.task(), 1)", "compare it outside"),
    ],
)
def test_no_answer_or_verdict_may_cross(tmp_path, above, body, words):
    above += f"\n@inside\ndef run(student): return {body}"
    with pytest.raises(CourseError, match=words):
        verdicts(single_course(tmp_path, "def task(): return 1", "run(student)", above))


TIP = """
def task():
    meal = float(input("Meal? "))
    print(f"Leave {meal * float(input()) / 100:.2f}")
"""
FROM_STDIN = """
from sys import stdin, stderr, stdout
def task():
    stdout.write("Meal? "); print("debug", file=stderr)
    print(f"Leave {float(stdin.buffer.readline()) * float(next(stdin)) / 100:.2f}")
    raise SystemExit(0)
"""


def test_the_console_feeds_and_hears_the_student(tmp_path):
    check = r"""
        console.type("50\n15\n10\n")
        student.task()
        console.type("20\n")
        student.task()
        expect(console.output, "Meal? Leave 7.50\nMeal? Leave 2.00\n")
        with pytest.raises(EOFError):
            student.ask()
    """
    ask = "\ndef ask(): input()"
    course = single_course(tmp_path, TIP + ask, check)
    right, wrong = verdicts(course, FROM_STDIN + ask, TIP.replace("100", "10") + ask)
    assert (right.status, wrong.status) == ("passed", "failed")
    assert "Leave 75.00" in wrong.evidence.printed


def test_a_program_that_prints_is_not_told_to_return(tmp_path):
    check = 'console.type("5\\n1\\n"); student.task(); assert "0.05" in console.output'
    with Grader(single_course(tmp_path, TIP, check)) as grader:
        (task,) = grade_source(grader, "one", TIP.replace("100", "10")).result.tasks
    assert (task.score, task.diagnosis) == (0, None)
