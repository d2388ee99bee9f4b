import click

from grader.authoring.notebook import as_text, generate
from grader.cli.options import course_option
from grader.course import Course, Exercise
from grader.errors import UsageError
from grader.submission.document import read_document
from grader.submission.notebook import Unreadable


@click.command()
@click.argument("names", metavar="[EXERCISE]...", nargs=-1)
@course_option
def notebook(names: tuple[str, ...], course: Course) -> None:
    """Write each exercise's notebook from its stub and statement. Work is never overwritten."""
    for exercise in [course.exercise(name) for name in names] or course.exercises():
        if _holds_work(exercise):
            raise UsageError(f"{exercise.notebook} may hold work. Move it away first.")
        exercise.notebook.write_bytes(as_text(generate(exercise)).encode())
        click.echo(f"Wrote {exercise.notebook}")


def _holds_work(exercise: Exercise) -> bool:
    try:
        document = read_document(exercise.notebook.name, exercise.notebook.read_bytes())
    except FileNotFoundError:
        return False
    except Unreadable:
        return True
    return bool(document.worked_on(exercise.tasks))
