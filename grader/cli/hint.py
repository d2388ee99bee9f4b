"""`grade hint`."""

import click

from grader.cli.options import course_option
from grader.course import Course, Exercise
from grader.errors import UsageError
from grader.reports.outline import Outline
from grader.reports.plain import printable
from grader.reports.terminal import Terminal, prose
from grader.selfcheck.progress import Progress, load_progress, save_progress, statement_path


@click.command()
@click.argument("name", metavar="EXERCISE")
@click.argument("task", required=False)
@click.option("--step", type=click.IntRange(min=1), help="Show the hints up to this one.")
@course_option
def hint(name: str, task: str | None, step: int | None, course: Course) -> int:
    """Show one more hint for TASK, or for the task that your last result says to fix next."""
    exercise = course.exercise(name)
    progress = load_progress(exercise)
    terminal = Terminal()
    known = ", ".join(exercise.tasks)
    task = task or _next_task(exercise, progress)
    if task is None:
        terminal.say(f"Your last result passed every check. For hints, name a task: {known}.")
        return 0
    if task not in exercise.tasks:
        raise UsageError(f"{name} has no task called {task!r}. It has: {known}.")
    hints = exercise.tasks[task].hints
    if not hints:
        terminal.say(f"`{task}` has no hints. Its rules are in {statement_path(exercise)}.")
        return 0
    seen = progress.hints_seen.get(task, 0)
    shown = min(step or seen + 1, len(hints))
    terminal.say(prose(f"Hints for `{task}`", "bold"))
    for number, words in enumerate(hints[:shown], 1):
        terminal.say()
        terminal.say(prose(words, "dim" if number < shown else ""), 2, f"{number}/{len(hints)}  ")
    terminal.say()
    command = f"grade hint {name} {task}"
    progress.hints_seen[task] = shown
    try:
        save_progress(exercise, progress)
    except OSError as error:
        click.echo(printable(f"Your progress was not saved: {error}"), err=True)
        command += f" --step {shown + 1}"
    terminal.say(f"For another: `{command}`" if shown < len(hints) else "That is the last hint.")
    return 0


def _next_task(exercise: Exercise, progress: Progress) -> str | None:
    result = progress.result
    if result is None or [task.name for task in result.tasks] != list(exercise.tasks):
        return next(iter(exercise.tasks))
    outline = Outline(result).next
    return outline.task.name if outline else None
