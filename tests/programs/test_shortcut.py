"""A long notebook is tried without its demos, and that never costs a mark."""

import pytest
from support import grade_files, notebook_of
from toy import RIGHT, TASKS

from grader.judge.judge import Judge
from grader.sandbox.control.launcher import Launcher

DEMOS = ["import matplotlib", *(f"print({number})" for number in range(21))]
TIMES = "def total(v): return sum(v) * {}"
# In each, `total` is right only after a statement that it does not name.
HIDDEN_TIES = {
    "a file": ["np.save('one.npy', 1)", "def total(v): return sum(v) * np.load('one.npy')"],
    "a file rewritten": [
        "from pathlib import Path as P",
        "P('f.txt').write_text('1')",
        "def total(v): return sum(v) * int(P('f.txt').read_text())",
    ],
    "globals": ["ONE = int('1')", "def total(v): return sum(v) * globals().get('ONE', 0)"],
    "eval": ["ONE = int('1')", "def total(v): return sum(v) * eval('ONE')"],
    "a setting": [
        "np.seterr(over='ignore')",
        "def total(v): return sum(v) * (np.geterr()['over'] == 'ignore')",
    ],
    "a setting in a function": [
        "def prepare(): np.set_printoptions(precision=1)",
        "prepare()",
        "def total(v): return sum(v) * np.get_printoptions()['precision']",
    ],
    "a setting by name": [
        "from random import seed, random",
        "seed(5)",
        "FIRST = random()",
        "def total(v): return sum(v) * (FIRST == 0.6229016948897019)",
    ],
    "a seed in a function": [
        "import random\ndef prepare(): random.seed(5)",
        "prepare()",
        "FIRST = random.random()",
        "def total(v): return sum(v) * (FIRST == 0.6229016948897019)",
    ],
    "a folder that the task looks for": [
        "import os",
        "os.makedirs('made')",
        "def total(v): return sum(v) * os.path.isdir('made')",
    ],
    "an import's effect": [
        "import xml",
        "from xml.dom import minidom",
        "def total(v): return sum(v) if xml.dom.minidom else 0",
    ],
    "a registered function": [
        "from functools import singledispatch",
        "@singledispatch\ndef add(v): return 0",
        "@add.register(np.ndarray)\ndef _(v): return sum(v)",
        "def total(v): return add(v)",
    ],
    "a magic": ["ONE = int('1')", "%time TWO = ONE * 2", "def total(v): return sum(v) * TWO / 2"],
    "a file from the shell": [
        "!echo 1 > one.txt",
        "import glob\nT = []",
        "for name in glob.glob('one.*'): T.append(name)",
        "def total(v): return sum(v) * len(T)",
    ],
    "a file from the shell, read by the task": [
        "!echo 1 > f.txt",
        "def total(v): return sum(v) * int(open('f.txt').read())",
    ],
    "a module that it writes": [
        "open('made.py', 'w').write('ONE = 1')",
        "from made import ONE",
        "def total(v): return sum(v) * ONE",
    ],
    "a module that it writes, imported whole": [
        "ONE = 0",
        "open('made.py', 'w').write('ONE = 1')",
        "from made import *",
        "def total(v): return sum(v) * ONE",
    ],
    "a decorator of their own": [
        "T = []\ndef listed(f): T.append(f)",
        "@listed\ndef one(): pass",
        "def total(v): return sum(v) * len(T)",
    ],
    "a library's decorator that calls it": [
        "import operator\nT = []\nONE = int('1')",
        "@operator.call\ndef fill(): T.append(ONE)",
        "def total(v): return sum(v) * sum(T)",
    ],
    "a constant set again": [
        "ONE = 0",
        "def prepare():\n    global ONE\n    ONE = 1",
        "prepare()",
        "def total(v): return sum(v) * ONE",
    ],
    "a comprehension's :=": ["ONE = 0", "print([ONE := n for n in [1]])", TIMES.format("ONE")],
    "a draw from the library's generator": [
        "import random\nrandom.seed(5)",
        "print(random.random())",
        "SECOND = random.random()",
        TIMES.format("(SECOND == 0.7417869892607294)"),
    ],
    "a subclass": [
        "class Kind: pass",
        "class One(Kind): pass",
        TIMES.format("len(Kind.__subclasses__())"),
    ],
    "a setting under another name": [
        "from matplotlib import rc",
        "rc('lines', linewidth=1)",
        TIMES.format("matplotlib.rcParams['lines.linewidth']"),
    ],
    "a list filled": [
        "T = []",
        "for n in [1]: T.append(n)",
        "def total(v): return sum(v) * len(T)",
    ],
}


@pytest.fixture
def graded(toy, monkeypatch):
    runs, mark = [], Judge.mark

    def noted(judge, session, student):
        runs.append(session.program.mode.only_needed)
        return mark(judge, session, student)

    def graded(*cells):
        redone = (task for task in TASKS if f"def {task}(" in "".join(cells))
        notebook = notebook_of(RIGHT.replace(f"def {next(redone, '-')}", "def _"), *DEMOS, *cells)
        return grade_files(toy, "toy", {"toy.ipynb": notebook, "f.txt": "0"}).result, runs

    monkeypatch.setattr(Judge, "mark", noted)
    return graded


@pytest.mark.parametrize("name", HIDDEN_TIES)
def test_a_demo_that_a_task_needs_after_all_is_run(graded, name):
    result, _ = graded(*HIDDEN_TIES[name])
    assert (result.score, result.notes) == (9, [])


# Each leaves `factor()` as {0} only if its last statements run. Without them it is {1}.
LASTING_EFFECTS = {
    "a comprehension's :=": "F = {1}\ndef factor(): return F\nprint([F := n for n in [{0}]])",
    "a cache": "import functools\nF = {0}\n@functools.cache\ndef factor(): return F\n"
    "print(total([1]))\nF = {1}",
    "a dictionary": "D = dict()\ndef factor(f={1}): return D.setdefault(0, f)\nprint(factor({0}))",
    "a helper's global": "F = None\ndef keep(f):\n    global F\n    F = f if F is None else F\n"
    "def factor(f={1}): return keep(f) or F\nprint(factor({0}))",
    "a method's default": "class A:\n    def __init__(s, f, fs=[]): fs.append(f); s.f = fs[0]\n"
    "def factor(): return A({1}).f\nprint(A({0}))",
    "a method replaced": "class A:\n    def f(self): return {1}\ndef factor(): return A().f()\n"
    "a = A()\ntype(a).f = lambda self: {0}",
    "an import in a function": "from operator import abs as f\n"
    "def factor(): return {0} if f(1) < 0 else {1}\n"
    "def prepare():\n    global f\n    from operator import neg as f\nprepare()",
    "a default replaced": "def factor(f={1}): return f\nfor g in [factor]: g.__defaults__ = ({0},)",
    "a keyword's default": "def factor(*, f={1}): return f\n"
    "print(factor.__kwdefaults__.update(f={0}))",
    "a function's attributes": "def factor(): return getattr(factor, 'f', {1})\n"
    "print(factor.__dict__.update(f={0}))",
    "a module's attributes": "import math\ndef factor(): return {0} if math.tau < 0 else {1}\n"
    "import math as other\nother.__dict__.update(tau=-1)",
    "an attribute set by a call": "def factor(f={1}): return f\n"
    "factor.__setattr__('__defaults__', ({0},))",
    "a module under two names": "import math\ndef factor(): return {0} if math.tau < 0 else {1}\n"
    "import math as other\nother.tau = -1",
    "a function's globals": "F = {1}\ndef factor(): return F\ndef g(): pass\n"
    "g.__globals__.update(F={0})",
    "a mock": "from unittest import mock\nimport math\ndef factor(): return math.fabs({1})\n"
    "patcher = mock.patch('math.fabs', lambda x: {0})\npatcher.start()",
    "a filter of warnings": "import warnings\ndef factor():\n    try: np.log(0)\n"
    "    except RuntimeWarning: return {0}\n    return {1}\nwarnings.simplefilter('error')",
}


@pytest.mark.parametrize("name", LASTING_EFFECTS)
@pytest.mark.parametrize("is_right", [True, False])
def test_what_a_demo_leaves_behind_counts_either_way(graded, name, is_right):
    code = LASTING_EFFECTS[name].format(*((1, 2) if is_right else (2, 1)))
    result, _ = graded(TIMES.format("factor()"), code)
    assert result.full_marks == is_right


@pytest.mark.parametrize("change", ["ONE = 2", "def total(v): return 0", "np.sum = max"])
def test_a_demo_that_fails_keeps_the_rest_of_its_cell_from_spoiling_a_task(graded, change):
    right = "ONE = 1\ndef total(v): return np.sum(v) * ONE"
    assert graded(right, f"print(misspelt)\n{change}")[0].score == 9


@pytest.mark.parametrize(("body", "score"), [("v - mean(v)", 9), ("v", 6), ("v[99]", 6)])
def test_other_demos_and_their_imports_are_not_run(graded, body, score):
    demos = ["import absent, os", "P = os.path.join('a', 'b')", "while absent or P: print(P)"]
    result, runs = graded(f"def centre(v): return {body}", *demos)
    assert (result.score, result.notes, result.held, runs) == (score, [], "", [True])


# Each would draw a demo that never ends into the run, or cause a second run.
NO_TIES = {
    "a constant": ["SEED = 1", "np.random.seed(SEED)", "while SEED: pass"],
    "a widget": ["import functools", "y = []", "@functools.cache\ndef f(): y", "while not y: pass"],
    "timing": ["ks = [1]", "for k in ks:\n    %timeit print(k)", "while ks: pass"],
    "another machine": ["import os", "os.chdir('drive')"],
    "a file": ["a = [1]", "open('f.txt', 'w').write(str(a))", "while a: pass"],
    "a broken demo": ["def plot(:\n    pass"],
    "a word": ["print('annotation')"],
    "a demo's seed": ["def fit():\n    np.random.seed(1)\n    while True: pass", "fit()"],
    "a seed in a loop": ["while True:\n    np.random.seed(1)"],
    "the seed of an absent library": ["import absent as tf", "tf.random.set_seed(1)"],
    "where it runs": ["import sys", "on = 'colab' in sys.modules", "while not on: sys.version"],
    "timeit": ["import timeit", "a = [1]", "while a: timeit.timeit('a', globals=globals())"],
    "tensorboard": ["%load_ext tensorboard", "%tensorboard --logdir logs", "while True: pass"],
    "a demo's warnings": ["import warnings", "while True: warnings.simplefilter('ignore')"],
    "a second import": ["while True: pass\nimport numpy as np"],
    "a folder": ["import os", "a = ['out']", "os.makedirs(a[0])", "while a: pass"],
}


@pytest.mark.parametrize("name", NO_TIES)
def test_a_wrong_answer_that_stands_alone_gets_one_run_without_demos(graded, name):
    result, runs = graded("def centre(v): return v", *NO_TIES[name])
    assert (result.score, result.held, runs) == (6, "", [True])
    assert not any("limit" in note.message for note in result.notes)


def test_a_later_change_to_a_task_still_counts(graded):
    result, _ = graded("setattr(np, 'asarray', lambda v: v * 2)")
    assert result.score == 6


def test_the_run_with_the_demos_gives_the_notes(graded):
    result, runs = graded("def centre(v): return maen(v)", "1 / 0")
    assert runs == [True, False] and "ZeroDivisionError" in result.notes[0].message


def test_only_the_libraries_of_what_runs_are_loaded_beforehand(graded, monkeypatch):
    asked = set()
    monkeypatch.setattr(Launcher, "preload", lambda self, names: asked.update(names))
    graded("import pandas as pd", "pd.Series([1]).plot()")
    assert "matplotlib.pyplot" not in asked
    graded("import pandas as pd", "def total(v): return sum(v) if len(v) else pd.Series(v).plot()")
    assert {"pandas", "matplotlib.pyplot"} <= asked
