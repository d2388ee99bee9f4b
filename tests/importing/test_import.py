"""Two source notebooks are imported once each; then answers are graded against the result."""

import json
import textwrap
from fractions import Fraction

import pytest
from support import grade_source, notebook_of, run_grade, write_files

from grader.authoring.importing.assignment import statements
from grader.authoring.importing.conversion import Conversion
from grader.authoring.importing.reading import read_assignment
from grader.authoring.verify import Verification
from grader.course import Course
from grader.errors import UsageError
from grader.judge.grader import Grader
from grader.submission.names import usage_of


def cell(source, kind="code", outputs=(), **flags):
    metadata = {"nbgrader": flags} if flags else {}
    text = textwrap.dedent(source).strip("\n")
    return {"cell_type": kind, "source": text, "metadata": metadata, "outputs": list(outputs)}


def answer(source):
    return cell(source, solution=True)


def graded(name, source, points=1):
    return cell(source, grade=True, grade_id=name, points=points)


def saved(source, value=None, printed=None):
    outputs = [{"output_type": "stream", "name": "stdout", "text": printed}] if printed else []
    outputs += [{"output_type": "execute_result", "data": {"text/plain": value}}] if value else []
    return cell(source, outputs=outputs)


def question(settings, solution, *tests):
    def raw(text):
        return cell(text, "raw")

    opening = [raw(f"# BEGIN QUESTION\n{settings}"), raw("# BEGIN SOLUTION")]
    middle = [cell(solution) if isinstance(solution, str) else solution, raw("# END SOLUTION")]
    tests = [cell(test) if isinstance(test, str) else test for test in tests]
    return [
        *opening,
        *middle,
        raw("# BEGIN TESTS"),
        *tests,
        raw("# END TESTS"),
        raw("# END QUESTION"),
    ]


def configured(settings, source):
    return f'""" # BEGIN TEST CONFIG\n{settings}\n""" # END TEST CONFIG\n{source}'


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
    graded("deleting", "del halves\nassert_raises(NameError, Box().size)", 0.25),
    graded("wrong", "assert Box().size() == 2", 0.125),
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


def losses(grader, name, change):
    source = grader.course.exercise(name).reference.read_text().replace(*change)
    result = grade_source(grader, name, source).result
    checks = [check for task in result.tasks for check in task.checks]
    return {c.title: c.max_score - c.score for c in checks if c.score < c.max_score}


def test_the_exercises_verify_account_for_every_point_and_mark_as_their_sources_did(imported):
    grader, reports = imported
    assert "Converted 9 of 12 tests" in reports["week"]
    assert (
        "13.875 points, 10 are in the exercise, 0.875 in tests not converted, 3" in reports["week"]
    )
    for listed in ("class `Box`", "changes `halves`", "solution fails it", "question DIR essay 3"):
        assert listed in reports["week"]
    assert "15 points, 10 are in the exercise, 0 in tests not converted, 5" in reports["lab_2"]
    assert "Install 'not_installed'" in reports["lab_2"]

    for name in reports:
        exercise = grader.course.exercise(name)
        assert Verification(grader, exercise, seeds=1).run(with_kernel=False).problems == []
        public = "".join(path.read_text() for path in exercise.public.iterdir())
        assert not any(secret in public for secret in ("SECRET", "7717", "3858"))
    assert set(grader.course.exercise("week").data_files()) == {"numbers.txt", "figure.svg"}

    for name, change, lost in [
        ("week", ("/ 2", "// 2"), {"split": 2, "partial": 0.5}),
        ("week", ("ValueError", "KeyError"), {"raises": 1}),
        (
            "week",
            ("return np", "values.append(0); values = values[:-1]; return np"),
            {"untouched": 1},
        ),
        ("week", ("total * 10", "..."), {"second": 1}),
        ("week", ("TOLERANCE = 0.01", "TOLERANCE = 0"), {}),
        ("lab_2", ("2 * x", "2 * x % 100"), {"q1_3": 2 / 3}),
        ("lab_2", ("return twice", "print(x); return twice"), {}),
        ("lab_2", ("'Hello', name", "'Hello s001'"), {"q2: every test passes": 3}),
        ("lab_2", ("max(3", "min(3"), {"q3_1": 4}),
    ]:
        assert losses(grader, name, change) == pytest.approx(lost), change


def read(tmp_path, *cells):
    return read_assignment(write_files(tmp_path, {"a.ipynb": notebook_of(*cells)}) / "a.ipynb")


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
    assert [test.points for test in assignment.tests] == [*map(Fraction, shares)]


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


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("assert eval(f()) == 1", "evaluates text"),
        ("assert 'f' in globals()", "namespace"),
        ("assert f.__doc__", "public attributes"),
        ("from unittest.mock import patch\nwith patch('__main__.g'): f()", "patches"),
        ("import inspect\nassert 'for' in inspect.getsource(f)", "inspects"),
        ("rate = 3\nassert f() == 3", "changes `rate`"),
        ("assert f(", "not valid"),
    ],
)
def test_what_cannot_cross_the_pipe_is_listed(tmp_path, test, reason):
    solved = answer("def f():\n    return rate")
    conversion = Conversion(read(tmp_path, "rate = 2", solved, graded("t", test)), "a")
    assert [reason in cause for cause in conversion.lost.values()] == [True]


def test_only_files_that_are_used_as_files_go_to_students(tmp_path):
    names = [
        "answers/key.txt",
        "data/a.csv",
        "kit/__init__.py",
        "kit/plots.py",
        "solver.py",
        "out.csv",
    ]
    write_files(tmp_path, dict.fromkeys(names, "#"))
    given = "import os, kit.plots\nrows = os.listdir('data')\ncolumn = 'answers'"
    solved = answer("import solver\nx = solver.table()\nx.to_csv('out.csv')")
    conversion = Conversion(read(tmp_path, given, solved), "a")
    assert set(conversion.public_data) == {"data/a.csv", "kit/__init__.py", "kit/plots.py"}
    assert set(conversion.private_data) == {"solver.py"}


def test_a_public_test_that_needs_hidden_code_becomes_hidden(tmp_path):
    hidden = graded("a", "### BEGIN HIDDEN TESTS\nn = 7717\nassert x\n### END HIDDEN TESTS")
    conversion = Conversion(
        read(tmp_path, answer("x = 1"), hidden, graded("b", "assert x < n")), "a"
    )
    assert [entry.hidden for entry in conversion.entries] == [True, True]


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
    assert usage_of(statements(code)[0]).names == set(free.split())
