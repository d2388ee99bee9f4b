"""What `grade batch` and `grade regrade` share: options, the progress bar and the summary."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from grader.batch.options import Options, no_progress
from grader.batch.run import BatchSummary
from grader.gradebook.flags import ZEROS_WAIT, Flag, flags_of, libraries_to_install, zeros_wait
from grader.reports.plain import printable
from grader.result import Status, format_points

MOST_LISTED = 20
_LISTED = (Flag.HELD, Flag.UNREADABLE, Flag.CONFIRM, Flag.OUTDATED, Flag.TIMEOUT, Flag.MISSING)


def run_options(function: Callable[..., int]) -> Callable[..., int]:
    for option in (
        click.option("--change-course", is_flag=True, help="Let this course take the gradebook."),
        click.option("--unconfined", is_flag=True, help="Grade even without confinement."),
        click.option("--scheduler", metavar="ADDRESS", help="Grade on a Dask cluster."),
        click.option("--jobs", "-j", type=click.IntRange(1, 1024), help="Default: one per CPU."),
    ):
        function = option(function)
    return function


def run_and_summarise(
    run: Callable[[Options], list[BatchSummary]], out: Path, given: dict[str, Any]
) -> int:
    if given["jobs"] and given["scheduler"]:
        raise click.UsageError(
            "With --scheduler, each thread of the cluster is a job: drop --jobs."
        )
    options = Options(
        out=out,
        jobs=given["jobs"],
        scheduler=given["scheduler"],
        must_confine=not given["unconfined"],
        change_course=given["change_course"],
        progress=_progress_bar if sys.stderr.isatty() else no_progress,
    )
    try:
        outcomes = run(options)
    except KeyboardInterrupt:
        click.echo("Stopped. What was graded is kept, and the same command resumes.", err=True)
        return 130
    course = outcomes[0].exercise.course
    click.echo(printable(f"Course: {course.settings.title} ({course.root})"))
    for outcome in outcomes:
        click.echo(printable("\n".join(_summary(outcome))))
    flags = (flags_of(mark) for outcome in outcomes for mark in outcome.marks)
    if causes := Counter(found[Flag.FAULT] for found in flags if Flag.FAULT in found):
        for cause, count in causes.most_common(3):
            click.echo(printable(f"Grader fault, for {count}: {cause}"), err=True)
        click.echo("Those marks are blank, not 0. The next run tries them again.", err=True)
    return 3 if causes else 0


@contextmanager
def _progress_bar(total: int) -> Iterator[Callable[[], None]]:
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        "Grading", *columns, console=Console(stderr=True), transient=True, refresh_per_second=4
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.advance(task)


def _summary(outcome: BatchSummary) -> Iterator[str]:
    marks = outcome.marks
    statuses = Counter(mark.shown_status for mark in marks)
    order = (*Status, "held", "excused")
    counts = ", ".join(f"{statuses[status]} {status}" for status in order if statuses[status])
    yield f"{outcome.exercise.name}: {_students(len(marks))} ({counts})."
    if not outcome.exercise.has_solutions:
        yield "  This course has no solutions/, so scores cover public checks only."
    yield f"  {outcome.graded} graded now, {len(marks) - outcome.graded} unchanged."
    if outcome.moves:
        yield "  Marks that moved, before decisions:"
        for student, before, after in outcome.moves:
            yield f"    {student}: {format_points(before)} -> {format_points(after)}"
    flags = [(f"{mark.student} {mark.identity.name}".rstrip(), flags_of(mark)) for mark in marks]
    for flag in _LISTED:
        found = [f"{who}: {why[flag]}".rstrip(": ") for who, why in flags if flag in why]
        yield from _listed(flag, found)
    yield from _listed("In the download or the roster", outcome.info.remarks)
    behind = "The gradebook has a later attempt than this download (see `grade attempts`)"
    yield from _listed(behind, outcome.behind, "not listed")
    yield from _listed("No longer reported", outcome.dropped, "in `grade history`")
    if untimed := sum(mark.untimed for mark in marks):
        yield (
            f"  The work of {_students(untimed)} has no time, so it has no penalty. On Moodle, "
            "give a fresh worksheet as --roster. Elsewhere, use `grade decide received`."
        )
    if zeros_wait(marks):
        yield f"  {ZEROS_WAIT}"
    if libraries := libraries_to_install(marks):
        needs = ", ".join(f"{name} (for {_students(count)})" for name, count in libraries)
        yield f"  Install {needs}, then run `grade regrade`."
    if statuses["held"]:
        yield "  Held marks are blank, not 0. `grade decide accept` or `override` also settles one."
    yield f"  Marks:  {outcome.folder / 'grades.csv'}"
    yield f"  Report: {outcome.folder / 'index.html'}"


def _students(count: int) -> str:
    return f"{count} student{'s' * (count != 1)}"


def _listed(title: str, items: list[str], rest: str = "in the report") -> Iterator[str]:
    if items:
        yield f"  {title}:"
        yield from (f"    {' '.join(item.split())}" for item in items[:MOST_LISTED])
    if len(items) > MOST_LISTED:
        yield f"    and {len(items) - MOST_LISTED} more, {rest}"
