"""Anything done differently from Python can only add marks, and a note says what it was."""

import pytest
from support import grade_files, write_files
from toy import RIGHT

from grader.judge.judge import Judge
from grader.submission.reading.single import read_submission

READS_UNIT = "def total(v):\n    return sum(v) * int(open({!r}).read())"


@pytest.mark.parametrize(
    ("cells", "files", "words"),
    [
        (["mean = mean(np.ones(2))"], {}, "gives `mean` another meaning"),
        (["len = 3"], {}, "gives `len` another meaning"),
        (["del centre"], {}, "gives `centre` another meaning"),
        (["def mean(v):\n    raise NotImplementedError"], {}, "gives `mean` another meaning"),
        (["%reset -f"], {}, "`%reset`"),
        (["del total", "%%timeit\ndef total(v): return sum(v)"], {}, "another meaning"),
        ([READS_UNIT.format("unit.txt")], {"unit.txt": "2"}, "Your copy of unit.txt differs"),
        (
            ["from fractions import Fraction\ndef total(v): return sum(v) * Fraction(1)"],
            {"fractions.py": "notes = 1"},
            "name of a library",
        ),
        (["1 / 0\ndef total(v): return 0"], {}, "rest of a cell"),
        (["assert False", "def total(v): return 0"], {}, "rest of the code"),
    ],
)
def test_a_repair_adds_marks_and_is_named(grade, cells, files, words):
    result = grade(*cells, files=files, path="toy.ipynb").result
    assert result.score == 9
    assert words in result.notes[0].message


@pytest.mark.parametrize(
    "cells",
    [
        ["total = np.prod"],
        ["total = lambda v: 0"],
        ["1 / 0", "def total(v): return 0"],
        ["from google.colab import drive\ndef total(v): return 0"],
        ["rows = open('/content/rows.csv')", "rows.read()\ndef total(v): return 0"],
    ],
)
def test_a_right_draft_does_not_stand_in_for_a_wrong_answer(grade, cells):
    assert grade(*cells, path="toy.ipynb").result.score == 6


def test_a_file_may_expect_to_run_from_the_top_folder(grade):
    result = grade(READS_UNIT.format("data/u"), files={"data/u": "1"}, path="src/toy.py").result
    assert result.score == 9 and "top folder" in result.notes[0].message


def test_two_repairs_are_made_together_but_not_a_harmful_one(grade):
    code = "def one(): return 1\none = one()\ndef mean(v): return total(v) / len(v) * one"
    stale = {"unit.txt": "2"}
    result = grade(code, READS_UNIT.format("unit.txt"), "centre = 0", files=stale).result
    assert (result.score, len(result.notes)) == (9, 2)


def test_a_student_may_edit_a_file_that_the_course_gave(grade):
    code = "def total(v):\n    return sum(v) * len(open('unit.txt').read()) / 2"
    result = grade(code, files={"unit.txt": "10"}).result
    assert (result.score, result.notes) == (9, [])


def test_a_statement_that_looks_like_a_demo_runs_when_marks_depend_on_it(grade):
    code = """
        import math, time
        def total(v): return sum(v) * math.unit
        time.sleep(0.3); time.sleep(0.3); time.sleep(0.3)
        math.__dict__.update(unit=1)
    """
    result = grade(code).result
    assert (result.score, result.notes) == (9, [])


def test_a_slow_statement_that_a_task_needs_gets_a_longer_second_try(grade):
    code = "import time\nUNIT = time.sleep(0.8) or 1\ndef total(v): return sum(v) * UNIT"
    record = grade(code)
    assert (record.result.score, record.staff.timeouts) == (9, [])


@pytest.mark.parametrize(
    "code",
    [
        "class Box:\n    unit = 7\n    @classmethod\n    def fix(cls): cls.unit = 1\n"
        "def total(v): return sum(v) * Box.unit\nif __name__ == '__main__':\n    Box.fix()",
        "def total(v, unit=[7]): return sum(v) * unit[0]\n"
        "if __name__ == '__main__':\n    total.__defaults__[0].insert(0, 1)",
        "import helper\ndef total(v): return sum(v) * helper.unit\n"
        "if __name__ == '__main__':\n    helper.fix()",
    ],
)
def test_what_the_main_block_changes_counts(grade, code):
    helper = "unit = 7\ndef fix():\n    global unit\n    unit = 1"
    assert grade(code, files={"helper.py": helper}).result.score == 9


def test_a_helpers_error_reaches_the_code_that_catches_it(grade):
    code = "try:\n    from fast import total\nexcept ImportError:\n    pass"
    fast = "import not_installed\ndef total(v): return not_installed.total(v)"
    record = grade(code, files={"fast.py": fast})
    assert (record.result.score, record.result.held) == (9, "")


def test_a_plainly_wrong_answer_runs_once(grade, monkeypatch):
    runs, mark = [], Judge.mark
    monkeypatch.setattr(Judge, "mark", lambda *given: runs.append(1) or mark(*given))
    code = "from google.colab import drive\ndef centre(v): return v\n"
    record = grade(code + "if __name__ == '__main__':\n    X = np.ones(3)\n    print(centre(X))")
    assert (record.result.score, record.result.held, runs) == (6, "", [1])


@pytest.mark.parametrize("entry", ["toy.py", "main.py"])
def test_tasks_may_be_spread_over_a_package(toy, entry):
    first, _, second = RIGHT.partition("def centre")
    files = {
        entry: "from sums import *",
        "sums/__init__.py": "from .a import total, mean\nfrom .b import centre",
        "sums/a.py": first,
        "sums/b.py": f"from .a import np, mean\ndef centre{second}",
    }
    record = grade_files(toy, "toy", files)
    assert (record.result.score, record.result.file, record.staff.ambiguities) == (9, entry, [])


def test_a_file_by_itself_brings_neither_answers_nor_classmates(toy, tmp_path):
    naming = "# ../s002 toy reference solutions seed ../notes\nimport helper"
    files = {"class/s001/toy.py": naming, "class/s002/toy.py": RIGHT, "class/notes.txt": "a"}
    files |= {"class/s001/helper.py": "", "class/s001/diary.txt": "", "solutions/seed.txt": "s"}
    work = read_submission(
        write_files(tmp_path, files) / "class/s001/toy.py", toy.course.exercise("toy")
    )
    assert sorted(work.everything()) == ["notes.txt", "s001/helper.py", "s001/toy.py"]
