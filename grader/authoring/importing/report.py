"""Writes the import report, which accounts for every point of the source notebook."""

import re
import shlex
from collections.abc import Iterator
from fractions import Fraction

from grader.authoring.importing.conversion import Conversion
from grader.result import format_points

MOST_NAMED = 30


def report_on(conversion: Conversion) -> str:
    return "\n".join(_lines(conversion)) + "\n"


def _points(points: Fraction) -> str:
    return format_points(float(points))


def _lines(conversion: Conversion) -> Iterator[str]:
    assignment = conversion.assignment
    tests = [test for test in assignment.tests if test.is_counted]
    lost = [test for test in tests if test in conversion.lost]
    automatic = sum(conversion.tasks().values(), Fraction(0))
    withheld = sum((test.points for test in lost), Fraction(0))
    by_hand = sum((question.points for question in assignment.manual), Fraction(0))
    yield (
        f"Converted {len(tests) - len(lost)} of {len(tests)} tests of {assignment.path.name} "
        f"({assignment.tool})."
    )
    yield (
        f"Of its {_points(automatic + withheld + by_hand)} points, {_points(automatic)} are in the "
        f"exercise, {_points(withheld)} in tests not converted, {_points(by_hand)} marked by hand."
    )
    if lost:
        yield "\nNot converted. Rewrite each as a check, or mark it by hand:"
    for test in lost:
        worth = f"worth {_points(test.points)}"
        yield f"- cell {test.cell}, {test.label}, {worth}: {conversion.lost[test]}."
    if assignment.manual:
        yield "\nMarked by hand. After `grade batch --out DIR`, add each question, then enter marks"
        yield "with `grade decide written DIR STUDENT QUESTION POINTS`:"
    for question in assignment.manual:
        command = f"grade decide question DIR {shlex.quote(question.name)}"
        how = f"{command} {_points(question.points)}"
        yield f"- cell {question.cell}: {how if question.points else f'{question.name}, worth 0'}"
    if notes := sorted(dict.fromkeys(_notes(conversion)), key=_cell_of):
        yield "\nTo review:"
        yield from (f"- {note}" for note in notes)


def _cell_of(note: str) -> int:
    found = re.match(r"cell (\d+)", note)
    return int(found[1]) if found else 0


def _notes(conversion: Conversion) -> Iterator[str]:
    yield from conversion.assignment.notes
    if files := sorted(conversion.public_data):
        more = f" and {len(files) - MOST_NAMED} more" if len(files) > MOST_NAMED else ""
        yield f"Students receive these files: {', '.join(files[:MOST_NAMED])}{more}."
    for check in conversion.checks:
        if check.test.is_counted:
            yield from (f"cell {check.test.cell}: {note}" for note in check.notes)
    for step, cause in conversion.dropped.items():
        opening = step.text.partition("\n")[0][:60]
        yield f"cell {step.block.cell}: `{opening}` was left out, because it fails: {cause}"
        if missing := re.search(r"No module named (\S+)", cause):
            yield f"Install {missing[1]} beside the grader, then import the notebook again."
    for step in conversion.timeline.code:
        if step.text.startswith("get_ipython("):
            yield f"cell {step.block.cell}: a magic was left out."
    for kept in sorted(conversion.snapshots, key=lambda kept: kept.name):
        yield (
            f"cell {kept.after.cell}: `{kept.original}` changes later, so the stub keeps it as "
            f"`{kept.name}` for the checks. Work done in the old notebook lacks that line."
        )
