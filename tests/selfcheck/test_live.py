import subprocess
import sys

import IPython
import nbformat
import pytest
from browser import chromium, visit
from sample_feedback import CENTRE, CRASHING, RIGHT, STUB, write_course
from support import BUNDLED_COURSE, reference_source

from grader.authoring.verify.kernel import execute
from grader.selfcheck.live import mark_namespace

CHECK = "check('means')"
STATE = """
import os, sys, threading
def state():
    mine = {name: value for name, value in globals().items() if name in ("mean", "centre", "entr")}
    special = getattr(sys.modules.get("scipy.special"), "entr", None)
    hooks = [type(finder).__name__ for finder in sys.meta_path]
    return mine, special, hooks, sys.gettrace(), sys.stdout, os.getcwd(), dict(os.environ)
"""
CELLS = {
    "setup": f"from grader import check\n{STATE}",
    "nothing": CHECK,
    "stub": f"{STUB}\n{CHECK}",
    "define": CRASHING,
    "crashing": CHECK,
    "printing": f"def mean(xs):\n    print('<b>seen</b>')\n    xs.mean()\n{CHECK}",
    "global": f"data = [1, 3, 8]\ndef mean(xs):\n    return sum(data) / 3\nmean(data)\n{CHECK}",
    "importing": "def mean(xs):\n    from scipy.stats import tmean\n    return tmean(xs)\n" + CHECK,
    "compiled": "from scipy.special import entr\ndef mean(xs):\n    return xs.mean() + entr(1.0)",
    "untouched": f"sys.settrace(lambda *_: None)\nbefore = state()\n{CHECK}\n"
    "assert state() == before\nsys.settrace(None)",
    "right": f"{RIGHT}\n{CHECK}",
    "renamed": f"{STUB}\nmean = lambda xs: xs.mean()\n{CENTRE}\n{CHECK}",
    "interrupted": "def mean(xs):\n    return 0\ndef centre(xs):\n    raise KeyboardInterrupt\n"
    f"before = state()\ntry:\n    {CHECK}\nexcept KeyboardInterrupt:\n    print(state() == before)",
    "slip": f"{RIGHT}\ndef mean(xs):\n    n = xs.sum()\n    return n / (len(xs) + 2)\n{CHECK}",
    "unknown": "check('medians')",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """Each cell's outputs, from one real kernel and with no notebook on disk."""
    course = write_course(tmp_path_factory.mktemp("course"))
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, CELLS.values())])
    cells = execute(notebook, course.root).cells
    assert not (course.root / "feedback").exists()
    return {name: cell.outputs for name, cell in zip(CELLS, cells, strict=True)}


FOURTH_CELL = "Cell In[4]" if IPython.version_info >= (8,) else "your cell"


def words(outputs, cell):
    [output] = outputs[cell]
    assert output.output_type == "display_data", output
    return " ".join(output.data["text/plain"].split())


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("nothing", "Nothing called `mean` is defined."),
        ("stub", "mean 0 / 1 not attempted"),
        ("crashing", f"{FOURTH_CELL}, line 3: return total / xs.rows"),
        ("printing", "Printed <b>seen</b>"),
        ("printing", "without a `return`"),
        ("global", "reads the global variable `data`"),
        ("importing", "It called scipy.stats."),
        ("untouched", "It called scipy.special.entr."),
        ("right", "Score: 3 / 3 This score covers the public checks only."),
        ("renamed", "Score: 3 / 3"),
    ],
)
def test_the_objects_in_memory_are_checked(outputs, cell, expected):
    assert expected in words(outputs, cell)


def test_the_faulty_line_is_named(outputs):
    shown = words(outputs, "slip")
    assert f"Why mean fails Line Cell In[{list(CELLS).index('slip') + 1}], line" in shown
    assert "return n / (len(xs) + 2)" in shown


def test_an_interrupt_puts_the_students_helper_back(outputs):
    assert [output.text for output in outputs["interrupted"]] == ["True\n"]


def test_an_unknown_exercise_is_a_message(outputs):
    assert "It has: means." in "".join(output.text for output in outputs["unknown"])


def test_the_output_styles_nothing_but_itself(outputs, tmp_path):
    around = '<div id="own"><p class="card next">a</p><pre>b</pre><table><tr><td>c</table></div>'
    styles = """() => [document.body, ...document.querySelectorAll("#own *")].map(node => {
        const style = getComputedStyle(node);
        return [...style].filter(p => !/height|block-size|origin/.test(p)).map(p => style[p]) })"""
    (tmp_path / "notebook.html").write_text(f"<!doctype html>{around}")
    with chromium() as browser, visit(browser, tmp_path / "notebook.html") as page:
        before = page.evaluate(styles)
        html = outputs["printing"][0].data["text/html"]
        page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", html)
        assert page.evaluate(styles) == before
        assert page.locator(".is-printed").first.inner_text() == "<b>seen</b>"
        assert (
            page.locator(".evidence").first.evaluate("n => getComputedStyle(n).display") == "grid"
        )


def test_a_plain_script_gets_text(course):
    script = f"{CRASHING}\nfrom grader import check\ncheck('means', course={str(course.root)!r})"
    (course.root.parent / "mine.py").write_text(script)
    command = [sys.executable, "-X", "utf8", "mine.py"]
    text = subprocess.check_output(command, cwd=course.root.parent, encoding="utf-8")
    assert "mine.py, line 3: return total / xs.rows" in text


@pytest.mark.parametrize("name", BUNDLED_COURSE.names())
def test_every_reference_passes_in_memory(name):
    namespace = {"__name__": "notebook"}
    exec(reference_source(name), namespace)
    assert mark_namespace(BUNDLED_COURSE.exercise(name), namespace).result.full_marks
