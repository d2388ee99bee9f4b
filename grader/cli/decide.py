"""`grade decide`: staff decisions. Each takes effect in the reports at once, without a regrade."""

import getpass
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from grader.cli.options import FOLDER
from grader.gradebook.arithmetic import Mark
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import DecisionEditor
from grader.gradebook.history import describe
from grader.gradebook.marks import current_marks, in_force
from grader.gradebook.outputs import Outputs
from grader.gradebook.rows import Kind
from grader.reports.plain import printable
from grader.reports.publish import publish
from grader.result import format_points


@click.group()
def decide() -> None:
    """Enter a staff decision in the gradebook in DIR, the --out folder of `grade batch`.

    A later decision replaces an earlier one, and `clear` in place of the value withdraws it.
    A TIME has a zone, as in '2026-10-24 23:59 Europe/Berlin'.
    """


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def _decision(name: str) -> Callable[[Callable[..., None]], click.Command]:
    """A subcommand, with what they all take."""

    def make(function: Callable[..., None]) -> click.Command:
        folder = click.argument("folder", metavar="DIR", type=FOLDER)
        exercise = click.option("--exercise", help="Needed if DIR holds several.")
        by = click.option("--by", default=_login, help="Who decides. Default: your login name.")
        return decide.command(name)(folder(exercise(by(function))))

    return make


student = click.argument("student")
points = click.argument("value", metavar="POINTS")
time = click.argument("value", metavar="TIME")
comment = click.option("--comment", "--reason", default="", help="The student reads this.")


@_decision("override")
@student
@points
@click.option("--task", "item", default="", help="Set this task's mark, not the final total.")
@click.option("--reason", "comment", default="", help="Required. The student reads it.")
def override(**given: Any) -> None:
    """Set a student's final total, or one task's mark."""
    _enter("override", **given)


@_decision("question")
@click.argument("item", metavar="QUESTION")
@points
def question(**given: Any) -> None:
    """Add a written question to everyone's maximum."""
    _enter("question", **given)


@_decision("written")
@student
@click.argument("item", metavar="QUESTION")
@points
@comment
def written(**given: Any) -> None:
    """Mark a student's answer to a written question."""
    _enter("written", **given)


@_decision("comment")
@student
@click.argument("value", metavar="TEXT")
def remark(**given: Any) -> None:
    """Put a comment on a student's page."""
    _enter("comment", **given)


@_decision("deadline")
@time
@click.option("--penalty", default="", help="For each day begun: points, or 10% of the maximum.")
@click.option("--at-most", default="", help="The largest penalty, in the same form.")
@comment
def deadline(**given: Any) -> None:
    """Set or move the class's deadline. Moving it keeps its penalty."""
    _enter("deadline", **given)


@_decision("extension")
@student
@time
@comment
def extension(**given: Any) -> None:
    """Give a student a later deadline."""
    _enter("extension", **given)


@_decision("received")
@student
@time
@comment
def received(**given: Any) -> None:
    """Say when work arrived, where the download does not."""
    _enter("received", **given)


@_decision("import")
@click.argument("sheet", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def import_sheet(folder: Path, sheet: Path, exercise: str | None, by: str) -> None:
    """Enter decisions from a CSV file.

    Its columns: decision, student, item, value, comment. If any row is wrong, none is entered.
    """
    from grader.gradebook.sheet import enter_sheet

    with _deciding(folder) as book:
        entered, repeated, blank = enter_sheet(book, sheet, exercise, by)
        click.echo(f"{entered} entered, {repeated} already in force, {blank} without a value.")


def _enter(kind: Kind, folder: Path, exercise: str | None, by: str, **given: str) -> None:
    with _deciding(folder) as book:
        name = book.choose_exercise(exercise)
        editor = DecisionEditor(book, name, by)
        decision = editor.check(kind, **given)
        verb = "Entered" if editor.enter(decision) else "Already in force"
        click.echo(
            printable(f"{verb}, for {decision.student or 'the class'}: {describe(decision)}")
        )
        if kind == "deadline" and (count := sum(m.untimed for m in current_marks(book, name))):
            click.echo(
                f"The download does not say when {count} of the submissions arrived, so they count "
                "as on time. `grade decide received` enters a time."
            )
        if kind in ("extension", "received") and ("deadline", "", "") not in in_force(book, name):
            click.echo("This has no effect until `grade decide deadline` sets a deadline.")


@contextmanager
def _deciding(folder: Path) -> Iterator[Gradebook]:
    """Afterwards, refreshes the reports and lists the final marks that moved."""
    with Gradebook.edit(folder) as book:
        before = {name: current_marks(book, name) for name in book.exercises()}
        yield book
        book.commit()
        for name, marks in publish(book, Outputs(book)).items():
            for old, new in zip(before[name], marks, strict=True):
                if old.score != new.score:
                    who = f"{new.student} in {name}" if len(before) > 1 else new.student
                    click.echo(printable(f"  {who}: {_shown(old)} -> {_shown(new)}"))


def _shown(mark: Mark) -> str:
    if mark.score is None:
        return "no mark"
    return f"{format_points(mark.score)}/{format_points(mark.max_score)}"
