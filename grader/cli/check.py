import sys
from pathlib import Path

import click

from grader.cli.options import course_option
from grader.course import Course
from grader.intake.single import read_own_work, read_submission
from grader.judge.panel import Panel
from grader.result import Status


@click.command()
@click.argument("name", metavar="EXERCISE")
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print only the Result, as JSON.")
@course_option
def check(name: str, path: Path | None, as_json: bool, course: Course) -> int:
    """Grade your own file, or the file, notebook, folder or zip at PATH."""
    exercise = course.exercise(name)
    submission = read_submission(path, exercise) if path else read_own_work(exercise)
    with Panel(course) as panel:
        record = panel.grade(name, submission)
    sys.stdout.buffer.write(record.result.to_json())
    if record.result.status is Status.GRADER_FAULT:
        click.echo(record.staff.fault, err=True)
        return 3
    return 0 if record.result.full_marks else 1
