"""Whatever gives right results in plain Python, or under Run All, gets full marks.

`SEEDS=400` in the environment tries more programs.
"""

import os
import subprocess
import sys

import nbformat
import pytest
from programs.dressing import generate
from support import grade_files, write_files

from grader.authoring.verify.kernel import execute

SEEDS = int(os.environ.get("SEEDS", 60))
IS_RIGHT = (
    "(total(np.array([1.0, 5])), mean(np.array([1.0, 5])), list(centre(np.array([1.0, 5]))))"
    " == (6, 3, [-2, 2])"
)
# Exit handlers see the names that a script leaves, however it ends.
WATCHER = f"""
import atexit, sys
atexit.register(lambda: print("RIGHT" * eval({IS_RIGHT!r}, vars(sys.modules["__main__"]))))
"""


def right_in_python(folder, path):
    write_files(folder / "site", {"sitecustomize.py": WATCHER})
    script, environment = folder / "work" / path, os.environ | {"PYTHONPATH": str(folder / "site")}
    run = subprocess.run(
        [sys.executable, script.name], cwd=script.parent, env=environment, capture_output=True
    )
    return run.returncode == 0 and run.stdout.endswith(b"RIGHT\n")


def right_in_a_kernel(folder, path, cells):
    """A cell that fails does not stop the rest."""
    sources = [*cells, f"print({IS_RIGHT})"]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    outputs = execute(notebook, (folder / "work" / path).parent).cells[-1].outputs
    return [output.get("text") for output in outputs] == ["True\n"]


@pytest.mark.parametrize("part", range(2))
@pytest.mark.parametrize("is_notebook", [False, True], ids=["file", "notebook"])
def test_right_in_python_is_right_here(toy, tmp_path, is_notebook, part):
    seeds = range(part, SEEDS // 4 if is_notebook else SEEDS, 2)
    right, wronged = 0, []
    for seed in seeds:
        path, cells, files = generate(seed, is_notebook)
        folder = tmp_path / str(seed)
        write_files(folder / "work", {name: text.encode() for name, text in files.items()})
        if right_in_a_kernel(folder, path, cells) if is_notebook else right_in_python(folder, path):
            right += 1
            result = grade_files(toy, "toy", files).result
            wronged += [] if result.full_marks else [(seed, cells, result.notes)]
    assert wronged == []
    assert right >= len(seeds) // 3


@pytest.mark.parametrize("is_notebook", [False, True], ids=["file", "notebook"])
def test_no_dressing_rescues_a_wrong_answer(toy, is_notebook):
    for seed in range(15):
        files = generate(seed, is_notebook)[2]
        wrong = {name: text.replace("- mean(", "+ mean(") for name, text in files.items()}
        record = grade_files(toy, "toy", wrong)
        assert record.result.tasks[2].score == 0, seed
        assert set(record.staff.missing_libraries) <= {"not_installed"}, seed
