"""`grade batch`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from grader.batch.options import Options, no_progress
from grader.batch.run import BatchSummary, run_batch
from grader.cli.options import course_option
from grader.course import Course
from grader.reports.attention import Reason, reasons_for
from grader.reports.plain import printable
from grader.result import Status, format_points

MOST_LISTED = 20


@click.command()
@click.argument("names", metavar="EXERCISE...", nargs=-1, required=True)
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the gradebook and the reports. Use the same one to resume or regrade.",
)
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The class list, as CSV. Those on it who handed nothing in are marked missing.",
)
@click.option("--jobs", "-j", type=click.IntRange(1, 1024), help="Default: one for each CPU.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on a Dask cluster.")
@click.option("--prune", is_flag=True, help="Set aside the marks of students no longer in SOURCE.")
@click.option("--unconfined", is_flag=True, help="Grade even where the sandbox cannot confine.")
@course_option
def batch(
    names: tuple[str, ...],
    source: Path,
    out: Path,
    roster: Path | None,
    jobs: int | None,
    scheduler: str | None,
    prune: bool,
    unconfined: bool,
    course: Course,
) -> int:
    """Grade a class. SOURCE is a platform's download, or a folder with an entry for each student.

    Exits 0 when every student has an outcome, whatever the marks, and 3 after a grader fault.
    """
    if jobs and scheduler:
        raise click.UsageError(
            "With --scheduler, each thread of the cluster is a job: drop --jobs."
        )
    exercises = [course.exercise(name) for name in dict.fromkeys(names)]
    options = Options(
        source=source,
        out=out,
        roster=roster,
        jobs=jobs,
        scheduler=scheduler,
        must_confine=not unconfined,
        prune=prune,
        progress=_progress_bar if sys.stderr.isatty() else no_progress,
    )
    try:
        outcomes = run_batch(exercises, options)
    except KeyboardInterrupt:
        click.echo("Stopped. What was graded is kept, and the same command resumes.", err=True)
        return 130
    for exercise, outcome in zip(exercises, outcomes, strict=True):
        lines = list(_summary(outcome))
        if not exercise.has_solutions:
            lines.insert(1, "  This course has no solutions/, so scores cover public checks only.")
        click.echo(printable("\n".join(lines)))
    faults = [m for outcome in outcomes for m in outcome.marks if m.score is None]
    if faults := [mark for mark in faults if not mark.enrolment.absent]:
        causes = Counter(mark.grading.summary.fault for mark in faults)
        for cause, count in causes.most_common(3):
            click.echo(printable(f"Grader fault, for {count}: {cause}"), err=True)
        click.echo("Those marks are blank, not 0. The next run tries them again.", err=True)
    return 3 if faults else 0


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
    statuses = Counter(mark.status for mark in marks)
    counts = ", ".join(f"{statuses[status]} {status}" for status in Status if statuses[status])
    yield f"{outcome.exercise}: {len(marks)} student{'s' * (len(marks) != 1)} ({counts})."
    yield f"  {outcome.graded} graded now, {outcome.reused} unchanged."
    if outcome.moves:
        yield "  Marks that moved, before decisions:"
        for student, before, after in outcome.moves:
            yield f"    {student}: {format_points(before)} -> {format_points(after)}"
    reasons = [
        (f"{mark.student} {mark.identity.name}".rstrip(), reasons_for(mark, outcome.info))
        for mark in marks
    ]
    for reason in (Reason.UNREADABLE, Reason.DOUBT, Reason.ABSENT, Reason.MISSING):
        found = [f"{who}: {why[reason]}".rstrip(": ") for who, why in reasons if reason in why]
        yield from _listed(reason, found)
    yield from _listed("In the download or the roster", outcome.info.remarks)
    yield from _listed("No longer reported", outcome.dropped, "in `grade history`")
    yield f"  Marks:  {outcome.folder / 'grades.csv'}"
    yield f"  Report: {outcome.folder / 'index.html'}"


def _listed(title: str, items: list[str], rest: str = "in the report") -> Iterator[str]:
    if items:
        yield f"  {title}:"
        yield from (f"    {' '.join(item.split())}" for item in items[:MOST_LISTED])
    if len(items) > MOST_LISTED:
        yield f"    and {len(items) - MOST_LISTED} more, {rest}"
