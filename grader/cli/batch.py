"""`grade batch` and `grade regrade`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from grader.batch import run
from grader.batch.options import Source
from grader.cli.options import FOLDER, course_option
from grader.cli.runs import run_and_summarise, run_options
from grader.course import Course


@click.command()
@click.argument("names", metavar="EXERCISE...", nargs=-1, required=True)
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the gradebook and the reports. Use the same one for later downloads.",
)
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The class list. Those on it who handed nothing in are marked missing.",
)
@click.option("--prune", is_flag=True, help="Set aside the work of students who are not in SOURCE.")
@run_options
@course_option
def batch(
    names: tuple[str, ...],
    source: Path,
    out: Path,
    roster: Path | None,
    prune: bool,
    course: Course,
    **given: Any,
) -> int:
    """Grade a class. SOURCE is a platform's download, or a folder with an entry for each student.

    Exits 0 when every student has an outcome, whatever the marks, and 3 after a grader fault.
    """
    exercises = [course.exercise(name) for name in dict.fromkeys(names)]
    download = Source(source, roster, prune)
    return run_and_summarise(partial(run.run_batch, exercises, download), out, given)


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--exercise", "names", multiple=True, metavar="NAME", help="Default: all in DIR.")
@run_options
@click.option("--course", type=FOLDER, help="The course's folder. Default: the gradebook's own.")
def regrade(folder: Path, names: tuple[str, ...], course: Path | None, **given: Any) -> int:
    """Grade the work stored in DIR again, wherever its mark could differ. It needs no download."""
    place = course or click.get_current_context().find_root().params.get("course")
    found = Course.find(place) if place else None
    return run_and_summarise(partial(run.regrade, course=found, names=names), folder, given)
