"""Options that several commands share."""

from pathlib import Path

import click

from grader.course import Course

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _find_course(context: click.Context, _: click.Parameter, given: Path | None) -> Course:
    return Course.find(given or context.find_root().params.get("course"))


course_option = click.option(
    "--course",
    type=FOLDER,
    callback=_find_course,
    help="The course's folder. Default: the nearest one upward, else the bundled course.",
)
