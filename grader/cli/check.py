"""`grade EXERCISE`. The sandbox starts first, and loads while everything else is imported."""

from importlib import import_module
from pathlib import Path

import click

from grader.cli.options import course_option
from grader.course import Course
from grader.judge.grader import Grader


@click.command()
@click.argument("name", metavar="EXERCISE")
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print only the Result, as JSON.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the page. Default: feedback/EXERCISE.html, or nowhere with --json.",
)
@click.option("--watch", is_flag=True, help="Grade again on every save, until Ctrl-C.")
@click.option("--public", is_flag=True, help="Run the public checks only, as a handout does.")
@click.option("--staff", is_flag=True, help="Show hidden checks in full. Not for students.")
@course_option
def check(
    name: str,
    path: Path | None,
    as_json: bool,
    html: Path | None,
    watch: bool,
    public: bool,
    staff: bool,
    course: Course,
) -> int:
    """Grade your own file, or the file, notebook, folder or zip at PATH.

    Exits 0 for full marks, 1 for less, 2 for a wrong call, 3 for a fault of the grader or course.
    """
    exercise = course.exercise(name)
    with Grader(course, public_only=public) as grader:
        grader.prepare(exercise.name)
        from grader.cli.check_run import CheckRun

        run = CheckRun(exercise, path, as_json, html, staff)
        if grader.is_untrusted(exercise.name) and not as_json:  # this process has only to wait
            import_module("grader.reports.terminal")
        return run.watch(grader) if watch else run.check(grader, run.read())
