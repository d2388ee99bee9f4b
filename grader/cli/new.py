import click

from grader.authoring.new import add_exercise, place_for, scaffold
from grader.cli.options import course_option
from grader.cli.root import COMMANDS
from grader.course import Course
from grader.reports.plain import printable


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
