"""Grades the blind submissions and counts wrong verdicts, named mistakes and wrong names.

python benchmarks/verdicts.py FOLDER [--verbose]

FOLDER holds one TOML file for each exercise. `[right]` maps a name to a whole right submission.
Each `[[wrong]]` has a `base` among those, the `task` that its `code` redefines, the `mistake` in
words, whether it is `common`, and `names`: the diagnosis ids that describe it truly.
"""

import argparse
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from grader.course import Course
from grader.judge.grader import Grader
from grader.result import Result
from grader.submission.files import Submission

ROOT = Path(__file__).resolve().parents[1]
COLUMNS = ("right", "wrong", "wrong verdicts", "named", "misnamed", "common", "common named")


def grade(grader: Grader, exercise: str, source: str) -> Result:
    submission = Submission(student="blind", files={f"{exercise}.py": source.encode()})
    return grader.grade(exercise, submission).result


def findings(grader: Grader, file: Path) -> Iterator[tuple[str, str]]:
    """Pairs of what to count and, where it is worth reading, why."""
    corpus = tomllib.loads(file.read_text(encoding="utf-8"))
    for name, source in corpus["right"].items():
        yield "right", ""
        result = grade(grader, file.stem, source)
        if not result.full_marks:
            lost = [task.name for task in result.tasks if not task.passed]
            yield "wrong verdicts", f"right answer {name} loses {lost or result.message}"
    for wrong in corpus.get("wrong", []):
        result = grade(grader, file.stem, f"{corpus['right'][wrong['base']]}\n{wrong['code']}")
        about = f"{wrong['task']}: {wrong['mistake']}"
        yield "wrong", ""
        if (lost := [t.name for t in result.tasks if t.score < t.max_score]) != [wrong["task"]]:
            yield "wrong verdicts", f"{about} -> loses {lost}"
        found = next((task.diagnosis for task in result.tasks if task.name == wrong["task"]), None)
        named = found is not None and found.id in wrong.get("names", [])
        if named:
            yield "named", ""
        else:
            yield ("misnamed", f"{about} -> {found.id}: {found.message}") if found else ("", about)
        if wrong["common"]:
            yield from [("common", ""), ("common named", "")][: 1 + named]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("exercises", nargs="*")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    course, rows = Course(ROOT), {}
    with Grader(course) as grader:
        for name in options.exercises or course.names():
            if (file := options.folder / f"{name}.toml").exists():
                rows[name] = Counter()
                for kind, why in findings(grader, file):
                    rows[name][kind] += 1
                    if why and options.verbose:
                        print(f"{name}: {kind or 'unnamed'}: {why}")
    rows["all"] = sum(rows.values(), Counter())
    print("| exercise |", " | ".join(COLUMNS), "|\n|" + " --- |" * (len(COLUMNS) + 1))
    for name, counts in rows.items():
        print(f"| {name} |", " | ".join(str(counts[column]) for column in COLUMNS), "|")


if __name__ == "__main__":
    main()
