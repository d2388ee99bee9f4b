"""Prints the time per submission of each exercise on one core, with its feedback page.

python benchmarks/exercises.py [EXERCISE ...]

Right submissions are the reference and its alternatives; wrong ones are mutants of the reference.
Plot-heavy ones are right notebooks that draw four figures and saved none.
"""

import os
import random
import statistics
import sys
import time

from classes import as_notebook
from measure import ROOT

PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 3, 2])\nplt.title('A figure')\nplt.show()"


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:1])
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from grader.authoring.verify.mutants import mutants_of
    from grader.course import Course
    from grader.judge.grader import Grader
    from grader.reports.page import render_page
    from grader.submission.files import Submission

    course, first = Course(ROOT), 0.0
    print("| Exercise | Right files | Right notebooks | Wrong files | Four plots | To exercise1 |")
    print("|" + " --- |" * 6)
    for name in dict.fromkeys(["exercise1", *(sys.argv[1:] or course.names())]):
        exercise = course.exercise(name)
        right = [p.read_text() for p in (exercise.reference, *exercise.alternatives.glob("*.py"))]
        mutants = [mutant.source for mutant in mutants_of(right[0])]
        kinds = [
            (".py", right),  # not shown: it pays for what a class pays once
            (".py", right * 2),
            (".ipynb", [as_notebook([source]) for source in right * 2]),
            (".py", random.Random(0).sample(mutants, min(9, len(mutants)))),
            (".ipynb", [as_notebook([right[0], *[PLOT] * 4])] * 3),
        ]
        medians = []
        with Grader(course) as grader:
            for suffix, sources in kinds:
                times = []
                for source in sources:
                    began = time.perf_counter()
                    work = Submission(student="s", files={name + suffix: source.encode()})
                    record = grader.grade(name, work)
                    render_page(record, exercise)
                    times.append(time.perf_counter() - began)
                    if not record.result.full_marks and source not in mutants:
                        raise SystemExit(record.staff.fault or "A right answer lost points.")
                medians.append(statistics.median(times))
        del medians[0]
        first = first or medians[0]
        cells = [f"{median * 1000:.0f} ms" for median in medians]
        print(f"| {name} |", " | ".join(cells), f"| {medians[0] / first:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
