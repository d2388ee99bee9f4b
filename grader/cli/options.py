"""Options that several commands share."""

from pathlib import Path

import click

from grader.course import Course
from grader.reports.plain import printable

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _find_course(context: click.Context, _: click.Parameter, given: Path | None) -> Course:
    given = given or context.find_root().params.get("course")
    course = Course.find(given)
    if given is None and course.is_borrowed:
        words = f"No course is here, so this uses the bundled one: {course.settings.title}."
        click.echo(printable(f"{words} For another, go to its folder or add --course."), err=True)
    return course


course_option = click.option(
    "--course",
    type=FOLDER,
    callback=_find_course,
    help="The course's folder. Default: the nearest one upward, else the bundled course.",
)
