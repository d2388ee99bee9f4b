"""`forbidden` takes distributions, modules, functions and builtins."""

import linecache

import pytest
from support import grade_files, notebook_of
from toy import RIGHT, toy_course

from grader.errors import CourseError
from grader.judge.grader import Grader
from grader.selfcheck.live import mark_namespace

BANS = ["sorted", "list.sort", "set", "numpy.linalg.lstsq", "numpy.maximum", "heapq"]
BANS += ["scipy.special", "pandas.Series.sort_values", "PyYAML"]
TOP = """
import builtins, collections, functools, heapq, pandas as pd, scipy.special, scipy.stats, yaml
from numpy.linalg import lstsq as solve
order, backwards, A = sorted, functools.partial(sorted, reverse=True), np.eye(2)
cached = functools.cache(sorted)
demo = sorted([2, 1]), solve(A, A), set()
"""
BANNED = [
    "sorted(v)",
    "order(v)",
    "backwards(v)",
    "getattr(builtins, 'sor' + 'ted')(v)",
    "list(map(sorted, [v]))",
    "max([v], key=order)",
    "eval('sorted(v)')",
    "list(v).sort()",
    "list.sort(list(v))",
    "set(v)",
    "list(map(set, [v]))",
    "cached(tuple(v))",
    "solve(A, A)",
    "np.linalg.lstsq(A, A)",
    "np.maximum.reduce(v)",
    "heapq.heapify(list(v))",
    "scipy.special.expit(v)",
    "scipy.special.softmax(v)",
    "pd.Series(v).sort_values()",
    "yaml.safe_load('1')",
    "__import__('helper').work(v)",
]
ALLOWED = [
    "collections.Counter(v).most_common(1)",
    "np.polyfit([0, 1], [0, 1], 1), np.sort(v), v.copy().sort(), v.max()",
    "scipy.stats.norm.cdf(0), pd.Series(v).value_counts()",
    "isinstance(v, set), {1, 2}, eval('len(v)'), locals()['v']",
    "(lambda sorted: sorted(v))(list)",
    "class Child(dict):\n        def __init__(self): super().__init__()\n    Child()",
]


def forbidding(folder, *names):
    return toy_course(folder, {"course.toml": f"[rules]\nforbidden = {list(names)}"})


def program(use):
    return f"{RIGHT}{TOP}def centre(v):\n    {use}\n    return v - mean(v)\n"


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    with Grader(forbidding(tmp_path_factory.mktemp("course"), *BANS)) as grader:
        yield grader


@pytest.mark.parametrize("use", BANNED + ALLOWED)
def test_only_the_students_own_calls_count(strict, use):
    files = {"toy.py": program(use), "helper.py": "def work(v): return sorted(v)"}
    result = grade_files(strict, "toy", files).result
    status = "forbidden" if use in BANNED else "passed"
    assert [task.checks[0].status for task in result.tasks] == ["passed", "passed", status]
    assert result.notes == []


@pytest.mark.parametrize(
    "cells",
    [
        ["centre = sorted"],
        ["%%capture unseen\ndef centre(v): return sorted(v) and v - mean(v)"],
        ["%%writefile made.py\ndef centre(v): return sorted(v) and v - v.mean()", "%run made.py"],
    ],
)
def test_however_the_task_was_made(strict, cells):
    result = grade_files(strict, "toy", {"toy.ipynb": notebook_of(RIGHT, *cells)}).result
    assert result.tasks[2].checks[0].status == "forbidden"


@pytest.mark.parametrize(("use", "status"), [("order(v)", "forbidden"), (ALLOWED[0], "passed")])
def test_a_live_notebook_gets_the_same_verdict(strict, monkeypatch, use, status):
    source, namespace = program(use), {}
    monkeypatch.setitem(linecache.cache, "cell", (0, None, source.splitlines(True), "cell"))
    exec(compile(source, "cell", "exec"), namespace)
    before = namespace["centre"].__code__
    result = mark_namespace(strict.course.exercise("toy"), namespace).result
    assert (result.tasks[2].checks[0].status, namespace["centre"].__code__) == (status, before)


@pytest.mark.parametrize("name", ["scikit-learn", "Scikit_Learn", "sklearn.metrics"])
def test_a_distribution_or_a_module(tmp_path, name):
    code = (
        "from sklearn.metrics import max_error\ndef centre(v): return v - mean(v) + max_error(v, v)"
    )
    with Grader(forbidding(tmp_path, name)) as grader:
        assert grade_files(grader, "toy", {"toy.py": RIGHT + code}).result.score == 6


def test_numpy_may_be_banned_though_the_checks_pass_arrays(tmp_path):
    code = "def total(v): return sum(v.tolist())\ndef mean(v): return total(v) / len(v)\n"
    code += "def centre(v): return v - v.mean()"
    with Grader(forbidding(tmp_path, "numpy")) as grader:
        assert grade_files(grader, "toy", {"toy.py": code}).result.score == 6


@pytest.mark.parametrize(
    "name", ["sklaern", "numpy.linalg.lstq", "numpy.pi", "list.srt", "", "a b"]
)
def test_a_name_that_matches_nothing_is_refused(tmp_path, name):
    with (
        Grader(forbidding(tmp_path, name)) as grader,
        pytest.raises(CourseError, match="no installed"),
    ):
        grade_files(grader, "toy", {"toy.py": RIGHT})
