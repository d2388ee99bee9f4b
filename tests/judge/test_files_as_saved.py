"""Files as students save them get the marks of a clean file."""

import base64
import json

import nbformat
import pytest
from support import (
    grade_files,
    grade_source,
    notebook_of,
    reference_source,
    reference_with,
    tasks_of,
)

from grader.authoring.verify.kernel import execute

RIGHT = reference_source("exercise3")
STUB = "def entropy(labels):\n    raise NotImplementedError\n"
CHINESE = f"# 信息增益\n{RIGHT}\n熵 = entropy\nprint('熵 🙂 привет')\n"


@pytest.mark.parametrize(
    "content",
    [
        CHINESE.encode("utf-8-sig"),
        CHINESE.replace("\n", "\r\n").encode(),
        CHINESE.replace("\n", "\r").encode(),
        CHINESE.encode("utf-16"),
        f"# 信息增益\n{RIGHT}".encode("gbk"),
        f"# coding: gbk\n{RIGHT}\n熵 = 1\n".encode("gbk"),
        f"# Zoë\n{RIGHT}".encode("cp1252"),
        RIGHT.replace("    ", "\t").encode(),
    ],
)
def test_encodings_and_line_ends(grader, content):
    result = grade_files(grader, "exercise3", {"作业 exercise3.py": content}).result
    assert (result.score, result.notes) == (10, [])


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [("# 计算数据集的信息熵，返回比特数", "gbk"), ("# вычисляем энтропию меток", "cp1251")],
)
def test_comments_in_a_local_encoding_are_shown_as_written(grader, comment, encoding):
    record = grade_files(grader, "exercise3", {"a.py": f"{comment}\n{RIGHT}".encode(encoding)})
    assert record.cells[0].source.startswith(comment)


@pytest.mark.parametrize(
    "code",
    [
        "!pip install numpy\n%matplotlib inline\n%load_ext autoreload\n%cd /content",
        "import warnings; warnings.warn('x'); print('y' * 10**6)",
        "if __name__ == '__main__':\n    while True: pass",
        "import sys; sys.stdout.reconfigure(encoding='utf-8')",
        "from __future__ import annotations\ndef f(x: Undefined): pass",
        "from dataclasses import dataclass\n@dataclass\nclass Node:\n    left: 'Node'",
        "import pickle\ndef f(): pass\npickle.loads(pickle.dumps(f))",
    ],
)
def test_harmless_top_level_code(grader, code):
    result = grade_source(grader, "exercise3", reference_with("exercise3", code)).result
    assert (result.score, result.notes) == (10, [])


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("name = input('who? ')", "keyboard"),
        ("import sys; sys.exit(1)", "SystemExit"),
        ("exit()", "SystemExit"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("from google.colab import drive", "ModuleNotFoundError"),
        ("data = open('/content/data.csv')", "FileNotFoundError"),
        ("print 'hello'", "SyntaxError"),
        ("x = (1,", "never closed"),
        ("def broken(x):", "indented block"),
        ("return 3", "outside function"),
        ("x = 1，2", "SyntaxError"),
    ],
)
def test_a_failing_statement_is_reported_and_passed_over(grader, code, cause):
    result = grade_source(grader, "exercise3", f"# first\n{code}\n{RIGHT}").result
    (note,) = result.notes
    assert result.score == 10
    assert cause in note.message
    assert note.location.line == 2


def test_a_missing_library_does_not_cost_the_next_import(grader):
    source = RIGHT.replace("import numpy as np", "import no_such_library, numpy as np")
    assert grade_source(grader, "exercise3", source).result.score == 10


@pytest.mark.parametrize("as_notebook", [False, True])
def test_a_syntax_error_costs_only_its_own_task(grader, as_notebook):
    before, _, after = RIGHT.partition("def best_split(X, y)")
    broken = f"def best_split(X y){after}"
    files = {"a.ipynb": notebook_of(before, broken)} if as_notebook else {"a.py": before + broken}
    record = grade_files(grader, "exercise3", files)
    check = tasks_of(record)["best_split"].checks[0]
    assert record.result.score == 6
    assert (check.status, check.evidence.trace[0].code[:19]) == ("error", "def best_split(X y)")
    place = check.evidence.trace[0]
    assert (place.cell, place.line) == ((2, 1) if as_notebook else (None, before.count("\n") + 1))


def test_a_broken_redefinition_is_not_marked_by_the_draft_above_it(grader):
    source = reference_with("exercise3", "def best_split(X, y)\n    return None")
    assert grade_source(grader, "exercise3", source).result.score == 6


def _version_3():
    sheet = nbformat.v3.new_worksheet(cells=[nbformat.v3.new_code_cell(input=RIGHT)])
    return nbformat.v3.writes_json(nbformat.v3.new_notebook(worksheets=[sheet]))


def _edited(**changes):
    return json.dumps(json.loads(notebook_of(RIGHT)) | changes)


@pytest.mark.parametrize(
    "text",
    [
        _version_3(),
        "\ufeff" + notebook_of(RIGHT.replace("\n", "\r\n")),
        _edited(nbformat_minor=5),
        _edited(metadata={"kernelspec": {"name": "my-conda-env"}, "widgets": {"a": {}}}),
        _edited(metadata=None),
        notebook_of({"cell_type": "code", "id": "a", "source": RIGHT.splitlines(True)}),
        notebook_of({"cell_type": "markdown", "source": "# x", "outputs": []}, RIGHT),
        notebook_of({"cell_type": "raw", "source": "not code ("}, RIGHT, {"cell_type": "code"}),
        notebook_of(STUB, RIGHT, RIGHT, STUB),
        notebook_of(f"%%time\n{RIGHT}", "%timeit -n 1000000 entropy([1, 2])"),
        notebook_of(f"%%writefile mine.py\n{RIGHT}", "from mine import *"),
        notebook_of("files = !ls\nnp.log?", "%%bash\necho 1", RIGHT),
        notebook_of("from google.colab import drive\ndrive.mount('/content/drive')\n" + RIGHT),
        notebook_of(RIGHT, "display(entropy([1]))", "from grader import check\ncheck('exercise3')"),
        notebook_of(RIGHT, "x = '\ud83d'"),
    ],
    ids=range(15),
)
def test_notebooks_of_any_editor(grader, text):
    assert grade_files(grader, "exercise3", {"exercise3.ipynb": text}).result.score == 10


def test_the_fast_path_leaves_what_a_real_kernel_leaves(grader, tmp_path):
    cells = [
        "%matplotlib inline\nimport numpy as np\n!echo hello",
        "%%time\nbase = 1",
        "  base += 2",
        "%time base *= 5",
        "%%capture\nbase += 4\nprint('unseen')",
        "base += (",
        "undefined_name",
        "%%writefile extra.py\nstep = 100",
        "%run extra.py\nbase += step",
        "if __name__ == '__main__':\n    base += 1000",
        "def entropy(labels):\n    return base",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    record = grade_files(grader, "exercise3", {"exercise3.ipynb": nbformat.writes(notebook)})
    notebook.cells.append(nbformat.v4.new_code_cell("print(entropy([]))"))
    in_kernel = execute(notebook, tmp_path).cells[-1].outputs[0].text.strip()
    assert tasks_of(record)["entropy"].checks[0].evidence.actual == in_kernel == "1119"


def test_figures_are_drawn_unless_the_notebook_saved_them(grader):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2])"
    saved = {"output_type": "display_data", "data": {"image/png": base64.b64encode(b"a").decode()}}
    attached = {"a.png": {"image/png": base64.b64encode(b"b").decode()}}
    text = notebook_of(
        plot,
        {"cell_type": "code", "source": plot, "outputs": [saved]},
        {"cell_type": "markdown", "source": "![](attachment:a.png)", "attachments": attached},
    )
    cells = grade_files(grader, "exercise3", {"exercise3.ipynb": text}).cells
    assert [[image.data[:4] for image in c.images] for c in cells] == [[b"\x89PNG"], [b"a"], [b"b"]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("exercise3.ipynb", "", "empty"),
        ("exercise3.py", " \n", "empty"),
        ("exercise3.ipynb", '{\n<<<<<<< HEAD\n"cells": []', "merge conflict at line 2"),
        ("exercise3.ipynb", notebook_of(RIGHT)[:200], "cut short"),
        ("exercise3.ipynb", "<!DOCTYPE html>", "web page"),
        ("exercise3.ipynb", '{"a": 1}', "no list of cells"),
        ("exercise3.ipynb", "[" * 100_000, "cut short"),
        ("exercise3.py", b"PK\x03\x04\x00\x00" * 9, "not plain text"),
        ("exercise3.py", "x = 1\n" * 200_000, "1,000,000 characters"),
    ],
    ids=range(9),
)
def test_an_unreadable_file_names_the_cause(grader, name, content, cause):
    result = grade_files(grader, "exercise3", {name: content}).result
    assert result.status == "unreadable"
    assert cause in result.message


@pytest.mark.parametrize(
    ("files", "graded"),
    [
        ({"exercise3.py": STUB, "exercise3.ipynb": notebook_of(RIGHT)}, "exercise3.ipynb"),
        ({"exercise3.py": RIGHT, "exercise3.ipynb": notebook_of(STUB)}, "exercise3.py"),
        ({"exercise3.py": STUB, "my work.py": RIGHT}, "my work.py"),
        ({"exercise3 (1).ipynb.json": notebook_of(RIGHT)}, "exercise3 (1).ipynb.json"),
        ({"exercise3.py": notebook_of(RIGHT)}, "exercise3.py"),
        ({"exercise4.py": RIGHT}, "exercise4.py"),
        ({"hw/exercise3.py": "from tree import *", "hw/tree.py": RIGHT}, "hw/exercise3.py"),
        ({"exercise3.py": RIGHT, "exercise3.ipynb": ""}, "exercise3.py"),
        ({"exercise3.py": "def entropy(x): return 1", "exercise3-2.py": RIGHT}, "exercise3-2.py"),
        ({"exercise3.py": "import numpy", "Untitled.ipynb": notebook_of(RIGHT)}, "Untitled.ipynb"),
    ],
    ids=range(10),
)
def test_the_file_that_holds_the_work_is_graded(grader, files, graded):
    result = grade_files(grader, "exercise3", files).result
    assert (result.file, result.score) == (graded, 10)


def test_missing_untouched_and_damaged_are_told_apart(grader):
    def outcome(files):
        result = grade_files(grader, "exercise3", files).result
        return result.status, result.attempted

    assert outcome({"metadata.yml": "a: 1"}) == ("missing", False)
    assert outcome({"exercise4.py": "def recall(a, b): return 1"}) == ("missing", False)
    assert outcome({"exercise3.py": STUB}) == ("graded", False)
    assert outcome({"exercise3.py": STUB, "exercise3.ipynb": "{"}) == ("unreadable", False)


def test_modules_of_one_name_stay_with_their_own_student(grader):
    files = {"exercise3.py": "from reference import *"}
    wrong = grade_files(grader, "exercise3", files | {"reference.py": "def entropy(x): return 7"})
    right = grade_files(grader, "exercise3", files | {"reference.py": RIGHT})
    assert (wrong.result.score, right.result.score) == (0, 10)
