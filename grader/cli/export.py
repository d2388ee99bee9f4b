"""`grade export`."""

from collections.abc import Iterator
from math import isnan
from pathlib import Path

import click

from grader.cli.options import FOLDER
from grader.gradebook import Gradebook
from grader.platforms.exports.upload import Filling, Remark
from grader.platforms.identity import Platform
from grader.reports.export import Export, export_marks
from grader.reports.plain import printable
from grader.result import format_points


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

    A mark that is not certain leaves its cell as it was, and the exit code is then 1.
    """
    if out_of and isnan(out_of):
        raise click.BadParameter("it must be a number.", param_hint="--out-of")
    with Gradebook.edit(folder) as book:
        done = export_marks(book, file, names, column, out_of, out)
    click.echo(printable("\n".join(_summary(done))))
    return 0 if done.is_whole else 1


def _summary(done: Export) -> Iterator[str]:
    yield f"Course: {done.course}"
    for filling in done.fillings:
        yield from _filled(filling)
    if done.table:
        plain = done.platform is Platform.PLAIN
        yield f"{'Filled in' if plain else f'Upload to {done.platform}'}: {done.table}"
    if done.feedback:
        yield f"Then upload to Moodle as feedback files ({done.pages}): {done.feedback}"
    if done.without_page:
        yield f"No page, as the mark is held: {', '.join(done.without_page)}"
    if done.team_members:
        yield "The feedback zip leaves teams out, so send their members the pages in feedback/."
    if done.is_worksheet or done.feedback:
        yield (
            "Upload the worksheet first and any feedback files after it, since Moodle skips each "
            "row whose grade or feedback is newer than the worksheet.\nTo upload marks a second "
            "time, export to a fresh worksheet, and tick “Allow updating records that have been "
            "modified more recently in Moodle”."
        )
    if not done.is_whole:
        yield "Some marks were NOT exported. The rest can be uploaded. Settle those, and repeat."


def _filled(filling: Filling) -> Iterator[str]:
    scale = "not scaled, as the file gives no maximum (see --out-of)"
    if filling.maximum:
        scale = f"out of {format_points(filling.maximum)}"
    marks = f"{filling.filled} mark{'s' * (filling.filled != 1)}"
    yield f"{' + '.join(filling.exercises)}: {marks} in {filling.column.name!r}, {scale}."
    for remark in Remark:
        if listed := dict.fromkeys(filling.remarks[remark]):
            yield f"  {remark}:"
            yield from (f"    {' '.join(item.split())}" for item in listed)
