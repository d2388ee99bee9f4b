"""Counts the failures that get a name, a line or a traceback.

python benchmarks/faults.py refactory DATA [--questions 4 5] [--every N] [--verbose]
python benchmarks/faults.py seeded [--each N] [--verbose]

DATA is the unpacked data.zip of github.com/githubhuyang/refactory (Hu et al., ASE 2019). Each of
its questions becomes an exercise with one check for each test case, and no known mistakes.
`seeded` puts one mutation into a right blind submission, so the faulty line is known.
"""

import argparse
import ast
import random
import re
import statistics
import tempfile
import time
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from grader.authoring.verify.mutants import mutants_of
from grader.course import Course
from grader.files import write_tree
from grader.judge.grader import Grader
from grader.result import Task
from grader.submission.files import Submission

ROOT = Path(__file__).resolve().parents[1]
Attempt = tuple[str, str, int]  # the exercise, the code, and its faulty line or 0


def refactory(question: Path, course: Path, every: int) -> Iterator[Attempt]:
    name, given = question.name, "".join(map(Path.read_text, question.glob("code/global.py")))
    reference = (question / "code/reference/reference.py").read_text()
    calls = sorted(question.glob("ans/input*"))
    cases = [(p.read_text().strip(), p.with_name(f"out{p.name[2:]}").read_text()) for p in calls]
    settings = 'title = "Refactory"\nrules = {may_change_arguments = true, forbidden = []}\n'
    checks = f"from grader import points\n{given}\n"
    for task in re.findall(r"^def (\w+)", reference, re.MULTILINE):
        own = [case for case in cases if case[0].startswith(f"{task}(")]
        settings += f"tasks.{task}.points = {len(own)}\n"
        if task == "contains_unique_day":
            settings += f'tasks.{task}.uses = ["unique_day"]\n'
        for number, (call, expected) in enumerate(own):
            checks += f"@points('{task}', 1)\ndef test_{task}_{number}(student):\n"
            checks += f"    'Case {number}'\n    assert student.{call} == {expected.strip()}\n"
    files = {
        f"exercises/{name}/exercise.toml": settings,
        f"solutions/{name}/reference.py": reference,
    }
    files[f"exercises/{name}/test_public.py"] = checks
    write_tree(course, {path: text.encode() for path, text in files.items()})
    wrong = sorted(question.glob("code/wrong/*.py"))[::every]
    return ((name, f"{path.read_text()}\n{given}", 0) for path in wrong)


def seeded(each: int) -> Iterator[Attempt]:
    for path in sorted(ROOT.glob("benchmarks/blind/ordinary/*.toml")):
        rights = tomllib.loads(path.read_text(encoding="utf-8"))["right"].values()
        mutants = [m for right in rights for m in mutants_of(ast.unparse(ast.parse(right)))]
        # A deleted statement has no line to be found.
        mutants = [m for m in mutants if m.after != "pass" and not m.after.startswith("if ")]
        for mutant in random.Random(path.name).sample(mutants, each):
            yield path.stem, mutant.source, mutant.line


def has_traceback(task: Task) -> bool:
    return any(e and e.trace for e in (task.example, *(check.evidence for check in task.checks)))


def measure(label: str, course: Path, attempts: Iterator[Attempt], verbose: bool) -> None:
    count, seconds = Counter[str](), []
    with Grader(Course(course), public_only=True) as grader:
        for name, code, line in attempts:
            submission = Submission(student="s", files={f"{name}.py": code.encode()})
            record = grader.grade(name, submission)
            if not (failed := [task for task in record.result.tasks if not task.passed]):
                continue
            count["wrong"] += 1
            count["name or traceback"] += any(t.diagnosis or has_traceback(t) for t in failed)
            started = time.perf_counter()
            grader.explain(name, submission, record)
            seconds.append(time.perf_counter() - started)
            faults = [(task.fault, task.reason) for task in failed if task.fault]
            count["line"] += bool(faults)
            count["any"] += any(t.fault or t.diagnosis or has_traceback(t) for t in failed)
            count["small input"] += any(task.example for task in failed)
            is_elsewhere = bool(line and faults) and all(at.line != line for at, _ in faults)
            count["another line"] += is_elsewhere
            if verbose and faults and (is_elsewhere or not line):
                found = [(at.line, at.code, reason) for at, reason in faults]
                print(f"---- {name} {line or ''}\n{code.strip()}\n{found}")
    shares = [f"{what} {n} ({n / count['wrong']:.0%})" for what, n in count.items()]
    print(f"{label}: {', '.join(shares)}; median {statistics.median(seconds) * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["refactory", "seeded"])
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--questions", nargs="+", default=list("12345"))
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--each", type=int, default=12)
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    if options.kind == "seeded":
        return measure("seeded", ROOT, seeded(options.each), options.verbose)
    if options.data is None:
        parser.error("refactory needs DATA")
    for number in options.questions:
        with tempfile.TemporaryDirectory() as folder:
            attempts = refactory(options.data / f"question_{number}", Path(folder), options.every)
            measure(f"question {number}", Path(folder), attempts, options.verbose)
    return None


if __name__ == "__main__":
    main()
