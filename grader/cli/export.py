"""`grade export`."""

from collections.abc import Iterator
from math import isnan
from pathlib import Path

import click

from grader.cli.options import FOLDER
from grader.errors import UsageError
from grader.files import replacing, write_whole
from grader.gradebook import Gradebook, final_marks
from grader.platforms.exports.columns import gradebook_columns
from grader.platforms.exports.feedback_zip import feedback_pages, write_feedback_zip
from grader.platforms.exports.upload import ExerciseMarks, Filling, Remark, assign_columns, fill
from grader.platforms.identity import Platform
from grader.platforms.people import TITLES
from grader.platforms.spreadsheet import read_table
from grader.reports.plain import printable
from grader.result import format_points

FEEDBACK_ZIP = "moodle-feedback.zip"


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--exercise",
    "names",
    multiple=True,
    metavar="NAME",
    help="The exercise to export. Repeat it to add several up in one column.",
)
@click.option("--column", metavar="TITLE", help="The column to fill, if there is a choice.")
@click.option(
    "--out-of",
    type=click.FloatRange(0, 1e9, min_open=True),
    metavar="POINTS",
    help="Scale marks to this. Default: the column's maximum.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the filled copy. Default: DIR/upload/ and the name of FILE.",
)
def export(
    folder: Path,
    file: Path | None,
    names: tuple[str, ...],
    column: str | None,
    out_of: float | None,
    out: Path | None,
) -> int:
    """Fill the marks in DIR into a copy of FILE, ready to upload.

    DIR is the --out folder of `grade batch`. FILE is the gradebook as exported from Canvas, Moodle,
    Blackboard or Brightspace. For a class from Moodle this also zips the feedback pages.
    """
    if out_of and isnan(out_of):
        raise click.BadParameter("it must be a number.", param_hint="--out-of")
    with Gradebook.open(folder) as book:
        infos = book.exercises()
        chosen = dict.fromkeys(map(book.choose_exercise, names or infos or [None]))
        exercises = [
            ExerciseMarks(name, infos[name].title, final_marks(book, name)) for name in chosen
        ]
    pages = feedback_pages(exercises)
    if file is None and not pages:
        raise UsageError("Name the gradebook that you exported: grade export DIR FILE.")
    table = read_table(file, TITLES) if file else None
    out = out or folder / "upload" / (table.upload_name if table else FEEDBACK_ZIP)
    if out.suffix.lower() == ".xlsx":
        raise UsageError(f"The copy is written as CSV, so it cannot be called {out.name}.")
    if table:
        columns = assign_columns(table, exercises, column, may_add=bool(names))
        fillings = [fill(table, target, own, out_of) for target, own in columns.items()]
        write_whole(out, table.to_bytes())
        for filling in fillings:
            click.echo(printable("\n".join(_summary(filling))))
        platform, _ = gradebook_columns(table)
        heading = "Filled in" if platform is Platform.PLAIN else f"Upload to {platform}"
        click.echo(printable(f"{heading}: {out}"))
    if pages:
        packed = out.with_name(FEEDBACK_ZIP) if file else out
        with replacing(packed) as draft:
            write_feedback_zip(pages, draft)
        click.echo(printable(f"Upload to Moodle as feedback files ({len(pages)}): {packed}"))
    return 0


def _summary(filling: Filling) -> Iterator[str]:
    scale = "not scaled, as the file gives no maximum (see --out-of)"
    if filling.maximum:
        scale = f"out of {format_points(filling.maximum)}"
    marks = f"{filling.filled} mark{'s' * (filling.filled != 1)}"
    yield f"{' + '.join(filling.exercises)}: {marks} in {filling.column.name!r}, {scale}."
    for remark in Remark:
        if listed := dict.fromkeys(filling.remarks[remark]):
            yield f"  {remark}:"
            yield from (f"    {' '.join(item.split())}" for item in listed)
