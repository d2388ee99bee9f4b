"""`grade report` and `grade history`, which need the output folder alone."""

from pathlib import Path

import click

from grader.cli.options import FOLDER
from grader.errors import UsageError
from grader.gradebook import history as events
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import DecisionEditor
from grader.gradebook.outputs import Outputs
from grader.reports.plain import printable
from grader.reports.publish import publish


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def report(folder: Path) -> None:
    """Write again, from the gradebook in DIR, any file that is absent or out of date."""
    with Gradebook.edit(folder) as book:
        if not publish(book, Outputs(book)):
            raise UsageError(f"{folder} holds no marks yet. Run `grade batch` first.")
    click.echo(printable(f"Report: {folder / 'index.html'}"))


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.argument("student", required=False)
@click.option("--exercise", help="Needed if DIR holds several.")
def history(folder: Path, student: str | None, exercise: str | None) -> None:
    """Show every decision in DIR or, for one STUDENT, their decisions and gradings."""
    with Gradebook.open(folder) as book:
        name = book.choose_exercise(exercise)
        if student and not book.gradings(name, student):
            student = DecisionEditor(book, name, "").find(student)
        found = events.history(book, name, student)
    for event in found:
        text = " ".join(event.text.split())
        click.echo(printable(f"{event.when}  {event.by}  {event.student or '(class)'}  {text}"))
    if not found:
        click.echo("No decisions yet.")
