"""Notebooks saved as text get the marks of the notebook."""

import textwrap

import jupytext
import nbformat
import pytest
from programs.dressing import CENTRE, MEAN, TOTAL
from support import grade_files

CELLS = ["import numpy as np\n%time UNIT = 1", f"%%time\n{TOTAL}", MEAN, f"%%capture\n{CENTRE}"]
COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"


def commented(cell, mark):
    return textwrap.indent(cell, mark, lambda line: True)


def marimo_cell(code, reads="", gives=""):
    return f"@app.cell\ndef _({reads}):\n{textwrap.indent(code, '    ')}\n    return {gives}\n"


EXPORTS = {
    "colab": "\n\n".join(
        [
            f'"""toy.ipynb"""\n\n!pip install numpy\n\n{COLAB}import numpy as np\n# %time UNIT = 1',
            COLAB + commented(f"%%time\n\n{TOTAL}", "# "),
            f"{COLAB}{MEAN}\nprint('%d'\n#       % (1,))",
            COLAB + commented(CELLS[3], "# "),
        ]
    ),
    "databricks": "# Databricks notebook source\n"
    + "\n\n# COMMAND ----------\n\n".join(
        [
            commented("%md\ndef total(v): return 0", "# MAGIC "),
            "# DBTITLE 1,Set-up\nimport numpy as np\nUNIT = 1",
            commented(CELLS[1], "# MAGIC "),
            commented(f"%python\n{MEAN}", "# MAGIC "),
            CENTRE,
        ]
    ),
    "vs code": "# %% [markdown]\n# Title\n\n" + "".join(f"# %%\n{cell}\n\n" for cell in CELLS),
    "marimo": "import marimo\n\napp = marimo.App()\n\n"
    + "\n".join(
        [
            marimo_cell(f"_unit = one\n{TOTAL.replace('UNIT', '_unit')}", "np, one", "(total,)"),
            marimo_cell(f"_unit = 7\n{MEAN}\n{CENTRE}", "np, total"),
            marimo_cell("import marimo as mo\nimport numpy as np\none = 1", "", "np, one"),
        ]
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_editors_export(toy, name, line_end):
    result = grade_files(toy, "toy", {"toy.py": EXPORTS[name].replace("\n", line_end)}).result
    assert (result.score, result.notes) == (9, [])


@pytest.mark.parametrize("form", ["py:percent", "py:light", "py:hydrogen", "md", "md:myst", "Rmd"])
def test_what_jupytext_writes(toy, form):
    cells = [nbformat.v4.new_markdown_cell("# Title"), *map(nbformat.v4.new_code_cell, CELLS)]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    text = jupytext.writes(
        nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), form
    )
    result = grade_files(toy, "toy", {f"my work.{form.partition(':')[0]}": text}).result
    assert (result.score, result.notes) == (9, [])


def test_an_export_that_is_right_as_plain_python_stays_right(toy):
    plain = f"import numpy as np\nUNIT = 1\n{TOTAL}\n{MEAN}\n{CENTRE}\n"
    files = {"toy.py": f"{plain}{COLAB}# %%time\n# UNIT = 7\n"}
    record = grade_files(toy, "toy", files)
    assert (record.result.score, record.staff.ambiguities) == (9, [])


def test_markdown_that_only_talks_about_the_tasks_is_no_answer(toy):
    files = {"README.md": f"```python\n{TOTAL}\n```", "toy.md": "My `total`:\n```\ntotal(x)\n```"}
    assert grade_files(toy, "toy", files).result.status == "missing"


def test_a_marimo_file_that_is_cut_short_is_not_a_fault(toy):
    text = EXPORTS["marimo"]
    for length in range(30, len(text), 61):
        assert grade_files(toy, "toy", {"toy.py": text[:length]}).result.status == "graded"
