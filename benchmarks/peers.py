"""The same class and twelve checks under nbgrader and plain pytest, installed apart from us."""

import runpy
import sqlite3
import sys
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import nbformat
import numpy as np
from classes import cells_of
from measure import ROOT, seconds

NBGRADER = "nbgrader==0.9.6"


def install(folder: Path) -> Path:
    """The folder of its commands. The numerical libraries are the versions that we run on."""
    if not (folder / "bin" / "nbgrader").exists():
        same = [f"{n}=={version(n)}" for n in ("numpy", "scikit-learn", "pandas", "pytest")]
        seconds([sys.executable, "-m", "venv", folder], ROOT)
        seconds([folder / "bin" / "pip", "install", "--quiet", NBGRADER, *same], ROOT)
    return folder / "bin"


def twelve_checks() -> list[str]:
    """One call each against a stored answer, which is far less than our own checks do."""
    reference = runpy.run_path(str(ROOT / "solutions" / "exercise1" / "reference.py"))
    rng = np.random.default_rng(0)
    checks = []
    for k, p in ((1, 2), (3, 1), (5, 3), (7, 2)):
        a, b = (f"np.array({rng.normal(size=(n, 3)).round(2).tolist()})" for n in (20, 12))
        y = f"np.array({rng.integers(0, 2, 20).tolist()})"
        for call in (
            f"standardize({a}, {b})[1]",
            f"minkowski_distances({a}, {b}, {p})",
            f"KNNClassifier({k}, {p}).fit({a}, {y}).predict({b})",
        ):
            checks.append(f"assert np.allclose({call}, {eval(call, reference).tolist()})")
    return checks


def time_nbgrader(commands: Path, folder: Path, size: int, seed: int) -> float:
    """`autograde` plus `generate_feedback`, on one core."""
    checks = twelve_checks()

    def write(path: Path, sources: list[str]) -> None:
        cells = [*map(nbformat.v4.new_code_cell, [*sources, *checks])]
        for index, cell in enumerate(cells):
            is_check = index >= len(sources)
            cell.metadata.nbgrader = {
                "schema_version": 3,
                "grade_id": f"cell{index}",
                "grade": is_check,
                "solution": not is_check,
                "locked": is_check,
            } | ({"points": 1} if is_check else {})
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        path.parent.mkdir(parents=True)
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)

    write(folder / "source" / "knn" / "knn.ipynb", cells_of(0, seed))
    (folder / "nbgrader_config.py").write_text("c = get_config()\n")
    nbgrader = commands / "nbgrader"
    seconds([nbgrader, "generate_assignment", "knn"], folder)
    for number in range(size):
        write(folder / "submitted" / f"s{number:04}" / "knn" / "knn.ipynb", cells_of(number, seed))
    steps = ("autograde", "generate_feedback")
    total = sum(seconds([nbgrader, step, "knn"], folder, cores=1) for step in steps)
    with closing(sqlite3.connect(folder / "gradebook.db")) as book:
        (points,) = book.execute("SELECT sum(auto_score) FROM grade").fetchone()
    if not 6 * size <= points < 12 * size:
        raise SystemExit(f"nbgrader gave {points} points in all, so it did not grade this class.")
    return total


def time_pytest(commands: Path, folder: Path, size: int, seed: int) -> float:
    """One process for each student, on one core."""
    tests = "".join(f"def test_{n}():\n    {check}\n" for n, check in enumerate(twelve_checks()))
    total = 0.0
    for number in range(size):
        home = folder / f"s{number:04}"
        home.mkdir(parents=True)
        (home / "exercise1.py").write_text("\n\n\n".join(cells_of(number, seed)))
        (home / "test_knn.py").write_text(f"from exercise1 import *\n{tests}")
        # Exit code 2 is a demo that raised on import, which pytest cannot pass over.
        codes = (0, 1, 2) if number % 2 else (0,)
        total += seconds([commands / "pytest", "-q"], home, cores=1, codes=codes)
    return total
