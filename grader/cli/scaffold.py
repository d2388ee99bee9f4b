"""`grade init` and `grade new`."""

from pathlib import Path

import click

from grader.authoring.init import start_course
from grader.authoring.new import add_exercise, place_for, scaffold
from grader.cli.options import course_option
from grader.cli.root import COMMANDS
from grader.course import Course
from grader.course.settings import CourseSettings
from grader.errors import UsageError
from grader.locations import BUNDLED
from grader.reports.plain import printable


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
    if exercises:
        click.echo(
            "The answers to these exercises are public, as part of Fairmark. "
            "For marks that count, write your own with `grade new NAME`."
        )
    step = "`grade verify`, then `grade release DIR`" if exercises else "`grade new NAME`"
    click.echo(f"Next, in that folder: {step}.")


@click.command()
@click.argument("name")
@course_option
def new(name: str, course: Course) -> None:
    """Add a small, working exercise called NAME, for you to rewrite."""
    exercise = place_for(course, name, COMMANDS)
    files = scaffold(name)
    add_exercise(exercise, files)
    click.echo(printable(f"Wrote in {course.root}:"))
    for path in files:
        click.echo(f"  {path}")
    click.echo(f"Edit these, then run `grade verify {name}`.")
