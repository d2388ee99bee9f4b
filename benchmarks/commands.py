"""Prints the time of the other commands, as multiples of `python -c "import numpy, pytest"`.

python benchmarks/commands.py [--against OTHER_VERSION/bin/grade]
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from classes import write_class
from measure import GRADE, medians, seconds

Step = tuple[object, ...]  # its title, then the command's arguments
VERIFY, RELEASE = "`verify`, all exercises", "`release`, all, verified"


def write_source(path: Path, tasks: int) -> Path:
    """An nbgrader notebook with a function and a test for each task."""
    cells = []
    for n in range(tasks):
        code = f"def f{n}(x):\n    ### BEGIN SOLUTION\n    return x + {n}\n    ### END SOLUTION"
        for source, is_test in ((code, False), (f"assert f{n}(1) == {n + 1}", True)):
            flags = {"grade_id": f"cell{len(cells)}", "grade": is_test, "solution": not is_test}
            metadata = {"nbgrader": flags | {"points": int(is_test), "schema_version": 3}}
            cells.append(nbformat.v4.new_code_cell(source, metadata=metadata))
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    return path


def steps_on_the_course(work: Path) -> Iterator[Step]:
    yield "`--help`", "--help"
    yield "`init`, all exercises", "init", "."
    yield "`list`", "list"
    yield "`hint`", "hint", "exercise3"
    yield "`notebook`, all exercises", "notebook"
    yield "`doctor`", "doctor"
    yield "`verify`, one exercise", "verify", "exercise3"
    yield "`verify --mutants`, one exercise", "verify", "exercise3", "--mutants"
    yield VERIFY, "verify", "--again"
    yield "`verify`, all, unchanged", "verify"
    yield "`release`, one verified exercise", "release", work / "one", "exercise3"
    yield RELEASE, "release", work / "all"
    yield "`ci classroom50`, all, verified", "ci", "classroom50", work / "classroom50"
    yield "`ci gradescope`, all exercises", "ci", "gradescope", work / "gradescope.zip"
    yield "`new`", "new", "scaling"
    for tasks in (10, 100):
        yield f"`import`, {tasks} tasks", "import", write_source(work / f"lab{tasks}.ipynb", tasks)


def steps_on_a_class(work: Path, size: int) -> Iterator[Step]:
    source, out = write_class(work / f"class{size}", size, ".py", 1), work / f"out{size}"
    sheet = work / f"gradebook{size}.csv"
    rows = "".join(f"s{number:04},,#\n" for number in range(size))
    sheet.write_text(f"Username,exercise1 Points Grade,End-of-Line Indicator\n{rows}")
    yield "`batch`", "batch", "exercise1", source, "--out", out
    yield "`regrade`, unchanged", "regrade", out
    (out / "index.html").unlink()
    yield "`report`", "report", out
    yield "`export`", "export", out, sheet
    yield "`decide bonus`", "decide", "bonus", out, "s0001", 1
    yield "`decide drop`, which changes every page", "decide", "drop", out, "standardize"
    yield "`history`", "history", out
    yield "`attempts`", "attempts", out, "s0001"
    yield "`erase`", "erase", out, "s0002", "--yes"
    yield "`remove`", "remove", out, "exercise1"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="to verify and release with that one too")
    other = parser.parse_args().against
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (course := work / "course").mkdir()
        (baseline,) = medians([[sys.executable, "-c", "import numpy, pytest"]], work)

        def timed(steps: Iterator[Step]) -> dict[object, float]:
            return {title: seconds([*GRADE, *arguments], course) for title, *arguments in steps}

        def figures(taken: float) -> str:
            return f"{taken:.2f} s ({taken / baseline:.1f}x)"

        ours = timed(steps_on_the_course(work))
        print("| Command | Time |\n| --- | --- |")
        print(*(f"| {title} | {figures(taken)} |" for title, taken in ours.items()), sep="\n")
        if other:
            seconds([other, "init", theirs := work / "other"], work)
            for title, arguments in ((VERIFY, ["verify"]), (RELEASE, ["release", work / "old"])):
                taken = seconds([other, *arguments], theirs)
                print(f"{title}: {ours[title] / taken:.2f}x the other's {taken:.0f} s", flush=True)
        small, large = (timed(steps_on_a_class(work, size)) for size in (50, 1000))
        print("\n| Command | 50 students | 1,000 students |\n| --- | --- | --- |")
        print(*(f"| {t} | {figures(small[t])} | {figures(large[t])} |" for t in small), sep="\n")


if __name__ == "__main__":
    main()
