from functools import partial
from pathlib import Path

import click

from grader.authoring.release import handout
from grader.authoring.verify.verdicts import require_verified
from grader.cli.options import course_option
from grader.course import Course
from grader.reports.plain import printable


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("names", metavar="[EXERCISE]...", nargs=-1)
@click.option(
    "--workflow",
    type=click.Choice(list(handout.WORKFLOWS)),
    help="For GitHub Actions (the default) or GitHub Classroom. Remembered for DIR.",
)
@click.option("--kernel/--no-kernel", default=True, help="Run the notebooks in a real kernel.")
@course_option
def release(
    folder: Path, names: tuple[str, ...], workflow: str | None, kernel: bool, course: Course
) -> None:
    """Write the students' handout to DIR, with these exercises or all. Work in DIR is kept."""
    done = handout.release(
        course, names, folder, workflow, partial(require_verified, with_kernel=kernel)
    )
    lines = [f"Kept {name}: it was edited here." for name in done.changes.kept]
    lines += [f"Replaced an edited file; its copy is {name}." for name in done.changes.saved]
    count = len(done.changes.written)
    lines.append(f"Released {', '.join(done.exercises)} to {folder}; files written: {count}.")
    if done.changes.kept:
        lines.append("The kept files may hold answers. Do not publish this folder as a template.")
    click.echo(printable("\n".join(lines)))
