from pathlib import Path

import click

from grader.authoring.init import start_course
from grader.course import Course
from grader.course.settings import CourseSettings
from grader.errors import UsageError
from grader.locations import BUNDLED


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("names", metavar="[EXERCISE]...", nargs=-1)
@click.option("--empty", is_flag=True, help="Copy no exercise.")
@click.option("--title", default=CourseSettings().title, show_default=True, help="The course's.")
def init(folder: Path, names: tuple[str, ...], empty: bool, title: str) -> None:
    """Start a course in DIR with these bundled exercises, or with all of them."""
    if empty and names:
        raise UsageError("Give either --empty or the exercises to copy, not both.")
    bundled = Course(BUNDLED)
    exercises = [] if empty else [bundled.exercise(name) for name in names or bundled.names()]
    course = start_course(folder, exercises, title)
    click.echo(f"Started a course in {folder} with {', '.join(course.names()) or 'no exercises'}.")
    click.echo("Keep it private: solutions/ holds the answers and the secret seed.")
    step = "`grade verify`, then `grade release DIR`" if exercises else "`grade new NAME`"
    click.echo(f"Next, in that folder: {step}.")
