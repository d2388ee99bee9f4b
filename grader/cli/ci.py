from pathlib import Path

import click

from grader.ci.gradescope import VISIBILITIES
from grader.cli.options import course_option
from grader.course import Course
from grader.errors import CourseError

GRADESCOPE_SPARE_MB = 512  # of its default 768, once the judge and the libraries are loaded

exercises_argument = click.argument("names", metavar="[EXERCISE]...", nargs=-1)
visibility_option = click.option(
    "--hidden-checks",
    "visibility",
    type=click.Choice(VISIBILITIES),
    default=VISIBILITIES[0],
    show_default=True,
    help="When Gradescope shows students the verdicts of hidden checks.",
)


@click.group()
def ci() -> None:
    """Set up, or report to, a CI platform. `grade release` writes the students' workflow."""


@ci.command()
@course_option
def staff(course: Course) -> None:
    """Add the workflow that clones the class and grades it."""
    from grader.authoring.release.bundles import STAFF_WORKFLOW, write_staff_workflow

    changes = write_staff_workflow(course)
    verb = "Kept your edited" if changes.kept else "Wrote"
    click.echo(f"{verb} .github/{STAFF_WORKFLOW}. The grader it installs is in .github/fairmark/.")
    click.echo("Commit both to a private repository, and give that a secret named CLASS_TOKEN.")


@ci.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@exercises_argument
@course_option
def classroom50(folder: Path, names: tuple[str, ...], course: Course) -> None:
    """Write a Classroom 50 bundle, with public checks only."""
    from grader.authoring.release.bundles import write_classroom50
    from grader.authoring.release.handout import chosen
    from grader.authoring.verify.verdicts import tried_before

    exercises = chosen(course, names)
    write_classroom50(course, exercises, folder, tried_before(exercises))
    click.echo(f"Wrote {folder}. Commit it as CLASSROOM/autograders/ASSIGNMENT/ in classroom50.")


@ci.command()
@click.argument("file", metavar="ZIP", type=click.Path(dir_okay=False, path_type=Path))
@exercises_argument
@visibility_option
@course_option
def gradescope(file: Path, names: tuple[str, ...], visibility: str, course: Course) -> None:
    """Write a Gradescope autograder, with hidden checks."""
    from grader.authoring.release.bundles import write_gradescope
    from grader.authoring.release.handout import chosen
    from grader.result import format_points

    if file.suffix.lower() != ".zip":
        raise click.BadParameter(f"{file} does not end in .zip.", param_hint="ZIP")
    exercises = chosen(course, names)
    write_gradescope(course, exercises, file, visibility)
    points = format_points(sum(exercise.points for exercise in exercises))
    click.echo(f"Wrote {file}, worth {points} points. It holds the answers: keep it private.")
    if not course.seed_file.is_file():
        click.echo("Anyone can work out its hidden inputs: `grade init` makes a secret seed.")
    if (most := max(exercise.rules.memory_mb for exercise in exercises)) > GRADESCOPE_SPARE_MB:
        click.echo(f"Student code may use {most:g} MB, so give the container more than 768 MB.")


@ci.command()
@click.argument("platform", type=click.Choice(["github", "classroom", "classroom50", "gradescope"]))
@exercises_argument
@visibility_option
@course_option
def report(platform: str, names: tuple[str, ...], visibility: str, course: Course) -> int:
    """Grade and report on a platform. The generated files call this."""
    from grader.ci import runs

    exercises = [course.exercise(name) for name in dict.fromkeys(names)] or course.exercises()
    if not exercises:
        raise CourseError(f"{course.root} has no exercises, so there is nothing to check.")
    if platform == "gradescope":
        return runs.on_gradescope(course, exercises, visibility)
    run = {
        "github": runs.on_github,
        "classroom": runs.on_classroom,
        "classroom50": runs.on_classroom50,
    }
    return run[platform](course, exercises)
