"""A failure is shown on a small input, with its steps and, where there is evidence, its line."""

import json
import textwrap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sources import answer, graded, solved_cells, source_course
from support import notebook_of, run_grade, write_files

from grader.authoring.release.handout import release
from grader.course import Course
from grader.judge.examples.facts import facts_of
from grader.judge.examples.shrinking import shrunk
from grader.judge.grader import Grader
from grader.submission.files import Submission

REFERENCE = """
import numpy as np
def position(x, items):
    for index, item in enumerate(items):
        if x <= item:
            return index
    return len(items)
def spread(X):
    centred = X - X.mean(axis=0)
    return np.sqrt((centred ** 2).sum(axis=0) / len(X))
def pick(n, rng):
    return sorted(rng.choice(n, 2, replace=False))
class Mean:
    def fit(self, X, y):
        self.value_ = y.mean()
        return self
    def predict(self, X):
        return np.full(len(X), self.value_)
"""
CHECKS = """
import numpy as np
from grader import agree, expect, points, require
@points("position", 1)
def test_position(student, reference, random):
    "Sorted lists"
    lists = [sorted(random.randint(-9, 9, n).tolist()) for n in (12, 9, 0, 8, 10)]
    agree(student.position, reference.position, [(x, s) for s in lists for x in (-3, 0, 4, 20)])
@points("spread", 1)
def test_spread(student, reference, random):
    "Columns"
    agree(student.spread, reference.spread, [random.randn(30, 4) * 5, random.randn(11, 3)])
@points("pick", 1)
def test_pick(student, random):
    "Two different rows"
    rng = np.random.default_rng(random.randint(99))
    require(all(len(set(two)) == 2 for two in student.pick.each([(3, rng)] * 60)), "One twice.")
@points("Mean", 1)
def test_mean(student, reference, random):
    "The mean"
    X, y = random.randn(20, 2), random.randn(20)
    expect(student.Mean().fit(X, y).predict(X[:7]), reference.Mean().fit(X, y).predict(X[:7]))
"""
HIDDEN = """
from grader import expect, points
@points("position", 1)
def test_far(student):
    "Large"
    expect(student.position(7717, [7717]), 0)
"""
TASKS = {"position": 2, "spread": 1, "pick": 1, "Mean": 1}
STUB = "".join(f"def {task}(*args):\n    raise NotImplementedError\n" for task in TASKS)
FILES = {
    "exercises/lab/exercise.toml": 'title = "Lab"\n'
    + "".join(f"tasks.{task}.points = {points}\n" for task, points in TASKS.items()),
    "exercises/lab/README.md": "# Lab",
    "exercises/lab/lab.py": STUB,
    "exercises/lab/test_public.py": CHECKS,
    "solutions/lab/test_hidden.py": HIDDEN,
    "solutions/lab/reference.py": REFERENCE,
}
# The line with `#` is the faulty one. Then come words of the reason.
WRONG = [
    ("""
def position(x, items):
    for i in range(len(items)):
        if x < items[i]:  #
            return i
    return len(items)""", "comparison"),
    ("""
def position(x, items):
    for i in range(len(items)):
        if x <= items[i]:
            return i
        return len(items)  #""", "wrong block"),
    ("""
def position(x, items):
    if x > items[-1]:  #
        return len(items)
    return [x <= item for item in items].index(True)""", "special case"),
    ("""
def position(x, items):
    count = 1  #
    for item in items:
        if item <= x:
            count += 1
    return count""", "constant"),
    ("""
def position(x, items):
    i = 0
    while i < len(items) and items[i] < x:  #
        x = x
    return i""", "does not end"),
    ("""
def position(x, items):
    everything = [*items, x]
    everything.sort  #
    return everything.index(x)""", "names a method"),
    ("""
def squares(X):
    return (X - X.mean(axis=1, keepdims=True)) ** 2  #
def spread(X):
    total = squares(X).sum(axis=0)
    return np.sqrt(total / len(X))""", "constant"),
    ("""
def spread(X):
    total = np.zeros(X.shape[1])
    X -= X.mean(axis=0)  #
    return np.sqrt((total + X * X).mean(axis=0))""", "changes an argument"),
    ("""
def spread(X):
    centred = X - X.mean(axis=0) ** 3  #
    return np.sqrt((centred * centred).mean(axis=0))""", "should not"),
    ("""
def pick(n, rng):
    rows = rng.choice(n, 2)  #
    return sorted(rows)""", "argument"),
    ("""
class Mean:
    def fit(self, X, y):
        self.value_ = X.mean()  #
        return self
    def predict(self, X):
        return [self.value_] * len(X)""", "wrong variable"),
]  # fmt: skip


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with Grader(Course(write_files(tmp_path_factory.mktemp("faults"), FILES))) as grader:
        yield grader


@pytest.fixture(scope="module")
def handout(grader, tmp_path_factory):
    release(grader.course, [], folder := tmp_path_factory.mktemp("handout"))
    with Grader(Course(folder)) as grader:
        yield grader


def explained(grader, code, *classmates, name="lab.py"):
    text = REFERENCE + textwrap.dedent(code) if name.endswith(".py") else code
    submission = Submission(student="s", files={name: text.encode()})
    record = grader.grade("lab", submission)
    before = [(task.score, task.checks) for task in record.result.tasks]
    grader.explain("lab", submission, record, classmates)
    assert [(task.score, task.checks) for task in record.result.tasks] == before
    (task,) = (task for task in record.result.tasks if not task.passed)
    return task


@pytest.mark.parametrize(("code", "words"), WRONG, ids=[words for _, words in WRONG])
@pytest.mark.parametrize("where", ["grader", "handout"])
def test_the_faulty_line_is_found(request, where, code, words):
    task = explained(request.getfixturevalue(where), code)
    assert task.fault.code.endswith("#") and words in task.reason
    assert (REFERENCE + code).split("\n")[task.fault.line - 1].endswith("#")


@pytest.mark.parametrize("where", ["grader", "handout"])
def test_the_input_is_small_and_can_be_pasted_and_its_steps_are_shown(request, where):
    code = "def spread(X):\n    centred = X - X.mean(axis=0)\n    return (centred**2).mean(axis=0)"
    task = explained(request.getfixturevalue(where), code)
    names = {}
    exec(REFERENCE, names)
    assert eval(task.example.call, names | {"spread": np.size}) <= 10  # of 120 in the check
    assert np.allclose(eval(task.example.call, names), eval(task.example.expected, names))
    assert [list(step.values) for step in task.steps] == [["centred"], ["returns"]]


def test_steps_show_an_object_without_its_address(grader):
    code = "class Box: pass\ndef spread(X):\n    boxes = [Box()]\n    return X.var(axis=0) + 1"
    assert explained(grader, code).steps[0].values == {"boxes": "[<Box object>]"}


def test_a_smaller_input_keeps_the_rules_that_all_inputs_have(grader):
    for example in grader.judge("lab").answers.examples("position", grader.judge("lab").checks):
        (((_, items), _),) = example.unpacked()[1]
        assert items == sorted(items)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(4, 30), st.integers(1, 4), st.randoms(use_true_random=False))
def test_shrinking_keeps_shapes_and_shares(rows, most, chance):
    draw = np.random.RandomState(rows)
    values = [draw.randn(rows, 3), draw.dirichlet(np.ones(rows)), rows - 1]
    rules = {"0.0 == 1.0", "2 < 0.0", "1 sums to 1", "2 positive"}
    X, shares, k = shrunk(values, most, lambda found: rules <= facts_of(found), chance)
    assert 0 < k < len(X) == len(shares) <= rows and np.isclose(shares.sum(), 1)


def test_no_line_is_named_without_evidence(grader):
    code = "def spread(X):\n    size = len(X)\n    top = X.max()\n    return [size, top, 7]"
    task = explained(grader, code)
    assert task.fault is None and task.example


def test_the_only_statement_is_not_blamed_for_a_table_that_it_reads(grader):
    code = "POWERS = {'root': 0.31}\ndef spread(X):\n    return X.var(0) ** POWERS['root']"
    assert explained(grader, code).fault is None
    assert explained(grader, code.replace("POWERS['root']", "0.31")).fault


def test_a_line_is_not_blamed_because_sorting_there_would_do_the_whole_task(grader):
    code = """
    def position(x, items):
        both = [*items, x]
        for i in range(len(both) - 1):  #
            if both[i] > both[i + 1]:  #
                both[i] = both[i]  #
        return both.index(x)"""
    fault = explained(grader, code).fault
    assert fault is None or fault.code.endswith("#")


BORROWING = """
def spread(X):
    means = X.mean(axis=0)
    variance = np.abs(X[0] + X[1]) / means  #
    return np.sqrt(variance)"""
CLASSMATE = """
import numpy as np
def spread(X):
    m = X.mean(0)
    secret = np.mean((X - m) * (X - m), 0)
    return secret**0.5"""


def test_a_classmates_answer_can_show_the_line_and_nothing_else_leaves(grader):
    task = explained(grader, BORROWING, CLASSMATE)
    assert task.fault.code.endswith("#") and "secret" not in repr(task)


def test_a_line_is_not_blamed_for_the_helper_that_it_calls(grader):
    helper = "def squares(X):\n    top = X[0] % 3\n    return np.array([top * np.sin(top)])\n"
    task = explained(grader, helper + "def spread(X):\n    return np.sqrt(squares(X).sum(axis=0))")
    assert task.fault is None or "squares(X)" not in task.fault.code


def test_no_hidden_input_is_shown(grader):
    code = (
        "def position(x, items):\n    seen = x\n    return sum(i < x for i in items) + (x > 7000)"
    )
    task = explained(grader, code)
    assert task.score == 1 and "7717" not in repr(task)


def test_a_source_notebooks_tests_are_evidence_too(tmp_path):
    cells = [
        answer(
            "LEAST = 0\ndef total(xs):\n    n = 0\n    for x in xs:\n        n += x\n    return n"
        ),
        graded(
            "sum", "assert total([1, 2]) == 3\nassert total([]) == 0\nassert total([5, 4]) == 9"
        ),
        answer("half = total([4]) / 2"),
        graded("half", "assert half == 2"),
    ]
    with Grader(source_course(tmp_path, cells)) as grader:
        cells = solved_cells(grader.course.exercise("lab"))
        for old, new, place in [
            ("n += x", "n = x", "cell 1, line 5"),
            ("/ 2", "", "cell 3, line 1"),
        ]:
            wrong = [cell | {"source": cell["source"].replace(old, new)} for cell in cells]
            assert str(explained(grader, notebook_of(*wrong), name="lab.ipynb").fault) == place


def test_the_commands_explain(grader, tmp_path):
    work = {"a": WRONG[0][0], "b": BORROWING, "c": CLASSMATE}
    write_files(tmp_path, {f"class/{s}/lab.py": REFERENCE + code for s, code in work.items()})
    root = grader.course.root
    shown = run_grade(
        "lab", tmp_path / "class/a/lab.py", "--html", tmp_path / "a.html", cwd=root
    ).stdout
    assert shown.index("/ 5") < shown.index("A comparison on this line")
    assert (
        run_grade(
            "batch", "lab", tmp_path / "class", "--out", tmp_path / "out", cwd=root
        ).returncode
        == 0
    )
    for student in "ab":
        tasks = json.loads((tmp_path / f"out/results/{student}.json").read_text())["tasks"]
        assert [task["fault"]["code"][-1] for task in tasks if task["fault"]] == ["#"]
