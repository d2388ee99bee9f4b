import re
import subprocess
import sys
from html import unescape

import pytest
from sample_feedback import PNG, write_course
from support import BUNDLED_COURSE

from grader.reports.markdown import to_html
from grader.reports.statement import rendered_statement


def test_each_task_gets_its_own_section(tmp_path):
    statement = rendered_statement(write_course(tmp_path).exercise("means"))
    assert "<mfrac>" in statement.tasks["mean"]
    assert "Subtract" in statement.tasks["centre"]
    assert "Rules for every task" in statement.general
    assert "Subtract" not in statement.general + statement.tasks["mean"]


@pytest.mark.parametrize("name", BUNDLED_COURSE.names())
def test_no_bundled_formula_is_left_as_latex(name):
    statement = rendered_statement(BUNDLED_COURSE.exercise(name))
    html = re.sub(r"(?s)<pre>.*?</pre>", "", statement.general + "".join(statement.tasks.values()))
    assert re.findall(r"\\[a-zA-Z]+|\$|<mi>&amp;</mi>", html) == []


def test_formulas_that_notebooks_show_are_shown():
    html = to_html(r"$$\begin{aligned} a &= \arg\min_x b \\ c &= \text{x<y} \end{aligned}$$")
    assert html.count("<mtr>") == 2
    assert "\\" not in html
    assert "x&lt;y" in html


def test_a_broken_formula_stays_readable():
    assert "<code>a<x^</code>" in unescape(to_html("$a<x^$"))


def test_only_the_exercises_own_images_are_embedded(tmp_path):
    exercise = write_course(tmp_path).exercise("means")
    (exercise.public / "a plot.png").write_bytes(PNG)
    (exercise.private / "answer.png").write_bytes(PNG)
    exercise.statement.write_text(
        "![own](<a plot.png>) ![secret](../../solutions/means/answer.png) "
        "![far](https://example.invalid/a.png) [near](../other/README.md)"
    )
    html = rendered_statement(exercise).general
    assert re.findall(r'(?:src|href)="(.{14})', html) == ["data:image/png"]
    assert 'alt="far"' in html


def test_a_missing_statement_costs_only_itself(tmp_path):
    exercise = write_course(tmp_path).exercise("means")
    exercise.statement.unlink()
    assert rendered_statement(exercise).tasks == {"mean": "", "centre": ""}


def test_the_renderer_is_imported_only_for_new_text(tmp_path, monkeypatch):
    exercise = write_course(tmp_path).exercise("means")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    program = (
        "import sys; from grader.course import Course; from grader.reports.statement import *;"
        "html = rendered_statement(Course.find().exercise('means')).general;"
        "print('markdown_it' in sys.modules, 'Edited' in html)"
    )

    def run():
        return subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).split()

    assert run() == [b"True", b"False"]
    assert run() == [b"False", b"False"]
    exercise.statement.write_text(f"Edited {tmp_path.name}")
    assert run() == [b"True", b"True"]
