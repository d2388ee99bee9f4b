import click

from grader.authoring.verify.parts import Extent
from grader.authoring.verify.verdicts import verdicts
from grader.authoring.verify.verification import SEEDS, Verdict
from grader.cli.options import course_option
from grader.course import Course, Exercise
from grader.errors import CourseError
from grader.reports.plain import printable


@click.command()
@click.argument("names", metavar="[EXERCISE]...", nargs=-1)
@click.option("--seeds", type=click.IntRange(1), default=SEEDS, show_default=True, help="How many.")
@click.option("--mutants", is_flag=True, help="Also list changes to the reference that go unseen.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--kernel/--no-kernel", default=True, help="Run the notebook in a real kernel.")
@click.option("--again", is_flag=True, help="Verify unchanged exercises too.")
@course_option
def verify(
    names: tuple[str, ...],
    seeds: int,
    mutants: bool,
    strict: bool,
    kernel: bool,
    again: bool,
    course: Course,
) -> int:
    """Test the tests of these exercises, or of all. Exits 3 if any has a problem."""
    exercises = [course.exercise(name) for name in names] or course.exercises()
    if not exercises:
        raise CourseError(f"{course.root} has no exercises yet. Add one with `grade new NAME`.")
    found = verdicts(exercises, Extent(seeds, kernel, mutants), again)
    sound = [_show(*pair, strict) for pair in zip(exercises, found, strict=True)]
    click.echo(f"{sum(sound)} of {len(sound)} exercises verified.")
    return 0 if all(sound) else CourseError.exit_code


def _show(exercise: Exercise, verdict: Verdict, strict: bool) -> bool:
    warnings = verdict.warnings + verdict.slow
    sound = not (verdict.problems or (strict and warnings))
    _heading(exercise, sound)
    _lines("", [] if verdict.problems else verdict.proved)
    _lines("problem: ", verdict.problems)
    _lines("warning: ", warnings)
    if tried := verdict.mutants:
        _lines("", [f"{tried - len(verdict.survivors)} of {tried} mutants lose points"])
        _lines("survivor: ", verdict.survivors)
    return sound


def _heading(exercise: Exercise, sound: bool) -> None:
    word = click.style("ok", fg="green") if sound else click.style("FAILED", fg="red")
    click.echo(f"{exercise.name}: {word}")


def _lines(label: str, lines: list[str]) -> None:
    for line in lines:
        click.echo(f"  {label}{printable(line)}")
