"""Two source notebooks are imported once each; then answers are graded against the result."""

import ast
import json
from fractions import Fraction

import pytest
from sources import (
    answer,
    cell,
    configured,
    grade_cells,
    grade_changed,
    graded,
    losses,
    question,
    saved,
    solved_cells,
)
from support import notebook_of, run_grade, verdict_on, write_files

from grader.authoring.importing.data_files import data_files
from grader.authoring.importing.source_file import read_source
from grader.authoring.release.handout import release
from grader.course import Course
from grader.course.questions import model_answer_of, prompt_of
from grader.errors import UsageError
from grader.judge.grader import Grader
from grader.result import exact
from grader.submission.names import usage_of

NBGRADER = [
    cell("# Week one\nSee ![](figure.svg)", "markdown"),
    cell("%matplotlib inline\nimport numpy as np\nfrom nose.tools import *\nTOLERANCE = 0.01"),
    answer("""
        def halves(values):
            "Each value, halved."
            ### BEGIN SOLUTION
            if not len(values):
                raise ValueError("SECRET")
            return np.array(values) / 2
            ### END SOLUTION
    """),
    graded("nose", "data = [2, 4]\nassert_equal(list(halves(data)), [1, 2])\nprint('Well done')"),
    graded("raises", "assert_raises(ValueError, halves, [])"),
    graded("earlier", "assert abs(halves(data)[0] - 1) < TOLERANCE"),
    graded("untouched", "given = [6]\nhalves(given)\nassert given == [6]"),
    graded(
        "split",
        """
        np.testing.assert_allclose(halves([8]), [4])
        ### BEGIN HIDDEN TESTS
        odd = int(open("odd.txt").read())
        np.testing.assert_allclose(halves([odd]), [3858.5])
        ### END HIDDEN TESTS
        """,
        2,
    ),
    graded("partial", "sum(halves([n])[0] == n / 2 for n in (2, 3)) / 2"),
    answer("total = sum(map(int, open('numbers.txt')))  # SECRET"),
    graded("first", "assert total == 6"),
    answer("total = total * 10  # SECRET"),
    graded("second", "assert total == 60"),
    answer("class Box:\n    def size(self):\n        return len(halves([1]))  # SECRET"),
    graded("method", "assert Box().size() == 1"),
    graded("instance", "assert isinstance(Box(), Box)", 0.5),
    graded("wrong", "assert Box().size() == 2", 0.125),
    graded("deleting", "del halves\nassert_raises(NameError, Box().size)", 0.25),
    cell("Why halves?", "markdown"),
    cell("SECRET prose", "markdown", grade=True, solution=True, grade_id="essay", points=3),
]
OTTER = [
    cell("```otter\n# ASSIGNMENT CONFIG\nfiles: [numbers.txt]\n```", "markdown"),
    cell("import otter\nimport numpy as np\nimport not_installed"),
    *question(
        "name: q1\npoints: 2",
        "def double(x):\n    twice = 2 * x  # SOLUTION\n    return twice",
        saved("double(2)", "4"),
        saved("np.isclose(double(0.5), 1)", "np.True_"),
        saved("# HIDDEN\ndouble(7717)", "15434"),
    ),
    *question(
        "name: q2\nall_or_nothing: true\npoints: 3",
        "def greet(name):\n    print('Hello', name)  # SOLUTION",
        saved("greet('s001')", printed="Hello s001\n"),
        saved(configured("hidden: true", "greet('')"), printed="Hello \n"),
    ),
    *question(
        "name: q3",
        "limit = max(3,\n    len('SECRET'))  # SOLUTION",
        configured(
            "points: 4\nfailure_message: Too low.", "def test_it(limit):\n  assert limit == 6"
        ),
    ),
    *question(
        "name: q4",
        "def upto(n):\n    yield from range(n)  # SOLUTION",
        "items = upto(2)\nassert next(items) == 0",
    ),
    *question("name: q5\nmanual: true\npoints: 5", cell("SECRET prose", "markdown")),
]
BESIDE = {"numbers.txt": "1\n2\n3\n", "odd.txt": "7717", "figure.svg": "<svg/>", "key.py": "SECRET"}


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    root = tmp_path_factory.mktemp("import")
    sources = {"week.ipynb": notebook_of(*NBGRADER), "lab 2.ipynb": notebook_of(*OTTER)}
    write_files(
        root, sources | BESIDE | {"course/exercises/.keep": "", "course/solutions/.keep": ""}
    )
    runs = [run_grade("import", root / name, cwd=root / "course") for name in sources]
    assert [run.returncode for run in runs] == [0, 0], [run.stderr for run in runs]
    with Grader(Course(root / "course")) as grader:
        yield grader, {"week": runs[0].stdout, "lab_2": runs[1].stdout}


@pytest.fixture(scope="module")
def handout(imported, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    release(imported[0].course, [], folder)
    return folder


def test_the_report_accounts_for_every_point(imported):
    grader, reports = imported
    assert "Converted 11 of 12 tests" in reports["week"]
    assert "13.875 points, 10.75 are in the exercise, 0.125 in tests not" in reports["week"]
    assert "wrong, worth 0.125: This does not hold: `assert Box().size() == 2`" in reports["week"]
    assert "essay, worth 3" in reports["week"]
    assert "15 points, 10 are in the exercise, 0 in tests not converted, 5" in reports["lab_2"]
    assert "Install 'not_installed'" in reports["lab_2"]
    week = grader.course.exercise("week")
    assert list(week.tasks) == ["halves", "total", "total_2", "Box"]
    assert set(week.data_files()) == {"numbers.txt", "figure.svg"}
    assert prompt_of(week, "essay") == "Why halves?"
    assert [cell.source for cell in model_answer_of(week, "essay")] == ["SECRET prose"]


@pytest.mark.parametrize("name", ["week", "lab_2"])
def test_it_verifies(imported, name):
    grader, _ = imported
    assert verdict_on(grader, name, seeds=8).problems == []


@pytest.mark.parametrize(
    ("name", "change", "lost"),
    [
        ("week", ("/ 2", "// 2"), {"split": 2, "partial": 0.5}),
        ("week", ("ValueError", "KeyError"), {"raises": 1}),
        (
            "week",
            ("return np", "values.append(0); values = values[:-1]; return np"),
            {"untouched": 1},
        ),
        ("week", ("total * 10", "..."), {"second": 1}),
        ("week", ("total * 10", "6"), {"second": 1}),
        ("week", ("sum(map(int, open('numbers.txt')))", "60"), {"first": 1, "second": 1}),
        ("week", ("len(halves([1]))", "1"), {"deleting": 0.25}),
        ("week", ("TOLERANCE = 0.01", "TOLERANCE = 0"), {}),
        ("lab_2", ("2 * x", "2 * x % 100"), {"q1_3": 2 / 3}),
        ("lab_2", ("return twice", "print(x); return twice"), {}),
        ("lab_2", ("'Hello', name", "'Hello s001'"), {"q2_1": 1.5, "q2_2": 1.5}),
        ("lab_2", ("max(3", "min(3"), {"q3_1": 4}),
    ],
)
def test_marks_are_those_of_the_notebooks_own_tool(imported, name, change, lost):
    assert losses(grade_changed(imported[0], name, *change)) == pytest.approx(lost)


def test_the_source_itself_is_a_right_answer(imported):
    assert losses(grade_cells(imported[0], "week", NBGRADER)) == {}
    assert losses(grade_cells(imported[0], "lab_2", OTTER)) == {}


def test_the_handout_is_the_notebook_without_its_secrets(handout):
    cells = json.loads((handout / "exercises/week/week.ipynb").read_text())["cells"]
    assert [c["cell_type"] for c in cells] == [c["cell_type"] for c in NBGRADER]
    texts = ["".join(c["source"]) for c in cells]
    assert texts[:2] == [c["source"] for c in NBGRADER[:2]]
    assert texts[2].endswith("    # YOUR CODE HERE\n    raise NotImplementedError()")
    assert texts[-1] == "YOUR ANSWER HERE"
    assert 'check("lab_2", "q1")' in (handout / "exercises/lab_2/lab_2.ipynb").read_text().replace(
        "\\", ""
    )
    for path in filter(lambda path: path.is_file(), (handout / "exercises").rglob("*")):
        assert not any(secret in path.read_bytes() for secret in (b"SECRET", b"7717", b"3858")), (
            path
        )


def test_a_handout_gives_the_public_verdicts(imported, handout):
    cells = solved_cells(imported[0].course.exercise("week"))
    cells[2]["source"] = cells[2]["source"].replace("ValueError", "KeyError")
    with Grader(Course(handout)) as grader:
        record = grade_cells(grader, "week", cells)
        blank = grade_cells(
            grader, "week", json.loads((handout / "exercises/week/week.ipynb").read_text())["cells"]
        )
    assert losses(record) == {"raises": 1}
    assert (record.result.max_score, record.result.hidden_points) == (8.75, 2)
    assert not blank.result.attempted


def read(tmp_path, *cells):
    return read_source(write_files(tmp_path, {"a.ipynb": notebook_of(*cells)}) / "a.ipynb")[1]


@pytest.mark.parametrize(
    ("total", "asked", "shares"),
    [
        ("", [None, None, None], ["1/3", "1/3", "1/3"]),
        ("", [2, None], [2, 0]),
        ("", [0, None], [0, 1]),
        ("points: 5", [2, None, None], [2, "3/2", "3/2"]),
        ("points: [1, 0.1]", [7, None], [1, "1/10"]),
        ("points: {each: 2}", [None, None], [2, 2]),
    ],
)
def test_otters_point_rules(tmp_path, total, asked, shares):
    tests = [configured(f"points: {json.dumps(points)}", "assert x") for points in asked]
    assignment = read(tmp_path, *question(f"name: q\n{total}", "x = 1 # SOLUTION", *tests))
    assert [exact(test.points) for test in assignment.tests] == [*map(Fraction, shares)]


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [
        (["x = 1"], "neither nbgrader"),
        ([answer("### BEGIN SOLUTION\nx = 1")], "cell 1: BEGIN SOLUTION has no END"),
        ([graded("t", "x\n### END HIDDEN TESTS")], "cell 1: .* no BEGIN"),
        ([graded("t", "x", "many")], "cell 1: points must be"),
        ([answer("# YOUR CODE HERE\nraise NotImplementedError()")], "students' copy"),
        (question("name: q", "x = 1")[:-1], "cell 1: BEGIN QUESTION has no END"),
        (question("points: 1", "x = 1"), "no name"),
        (question("name: [", "x = 1"), "YAML"),
        (question("name: q\npoints: 1", "x = 1", configured("points: 2", "x")), "more points"),
    ],
)
def test_a_faulty_notebook_is_refused_with_its_cell(tmp_path, cells, complaint):
    with pytest.raises(UsageError, match=complaint):
        read(tmp_path, *cells)


def test_only_files_that_are_used_as_files_go_to_students(tmp_path):
    names = ["answers/key.txt", "data/a.csv", "kit/__init__.py", "solver.py", "out.csv", "b.csv"]
    write_files(tmp_path, dict.fromkeys(names, "#") | {"kit/plots.py": "open('b.csv')"})
    given = "import os, kit.plots\nrows = os.listdir('data')\ncolumn = 'answers'"
    solved = answer("import solver\nx = solver.table()\nx.to_csv('out.csv')")
    public, private = data_files(read(tmp_path, given, solved), tmp_path, "a")
    assert set(public) == {"data/a.csv", "kit/__init__.py", "kit/plots.py", "b.csv"}
    assert set(private) == {"solver.py"}


def test_a_public_test_that_needs_hidden_code_becomes_hidden(tmp_path):
    hidden = graded("a", "### BEGIN HIDDEN TESTS\nn = 7717\nassert x\n### END HIDDEN TESTS")
    assignment = read(tmp_path, answer("x = 1"), hidden, graded("b", "assert x < n"))
    assert [test.id for test in assignment.tests] == ["hidden/a", "hidden/b"]


def test_otter_3_and_a_students_copy_are_read_too(tmp_path):
    prompt = cell("Add.\n```\nBEGIN QUESTION\nname: q1\npoints: 2\n```", "markdown")
    old = read(
        tmp_path,
        prompt,
        "## Ignore ##\nx = 0",
        "x = 2 # SOLUTION",
        saved("# TEST\nx", "2"),
        "# HIDDEN TEST\nx > 1",
    )
    assert [(test.id, test.points) for test in old.tests] == [
        ("public/q1_1", 1),
        ("hidden/q1_2", 1),
    ]
    assert [cell.given for cell in old.cells] == ["Add.", "x = ...", 'grader.check("q1")']

    spec = {"points": 3, "suites": [{"cases": [{"code": ">>> y = x\n>>> y\n2"}]}]}
    write_files(tmp_path, {"tests/q1.py": f"OK_FORMAT = True\ntest = {spec}"})
    copy = read(tmp_path, "x = ...", 'grader.check("q1")')
    assert [(e.code, e.output) for e in copy.tests[0].examples] == [("y = x\n", ""), ("y\n", "2\n")]
    assert (copy.tests[0].points, copy.unsolved) == (3, ["q1"])


@pytest.mark.parametrize(
    ("code", "free"),
    [
        ("x = x + y", "x y"),
        ("for i in rows: use(i)", "rows use"),
        ("[a * k for a in a if a > b]", "a b k"),
        ("def f(a, b=c):\n    d = a\n    return f(d, e)", "c e"),
        ("def f():\n    global n\n    n += 1", "n"),
        ("class A(B):\n    size = 1\n    def f(self): return size", "B size"),
        ("try: go()\nexcept E as e: say(e)", "E go say"),
        ("f'{a}' + (lambda b: b + c)(1)", "a c"),
    ],
)
def test_free_names(code, free):
    assert usage_of(ast.parse(code).body[0]).names == set(free.split())
