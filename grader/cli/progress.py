"""`grade` and `grade list`."""

from dataclasses import dataclass

import click
from rich.table import Table
from rich.text import Text

from grader.cli.options import course_option
from grader.course import Course, Exercise
from grader.reports.outline import Outline
from grader.reports.terminal import Terminal, fraction, prose
from grader.result import Result, Status, format_points
from grader.selfcheck.progress import State, load_progress, statement_path

_MARKS = {
    State.DONE: ("✓", "green"),
    State.IN_PROGRESS: ("…", "yellow"),
    State.STALE: ("*", "yellow"),
}


@dataclass
class _Row:
    exercise: Exercise
    result: Result | None
    state: State


@click.command()
@course_option
def list_exercises(course: Course) -> int:
    """Show the exercises, your progress and what is next."""
    rows = {}
    for exercise in course.exercises():
        progress = load_progress(exercise)
        rows[exercise.name] = _Row(exercise, progress.result, progress.state(exercise))
    terminal = Terminal()
    terminal.say(prose(course.settings.title, "bold"))
    terminal.say()
    if not rows:
        terminal.say("This course has no exercises yet. `grade new NAME` starts one.")
        return 0
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for name, row in rows.items():
        mark, colour = _MARKS.get(row.state, ("○", "dim"))
        unmet = _unmet(row, rows) if row.state not in _MARKS else []
        status = f"after {', '.join(unmet)}" if unmet else row.state
        label = Text.assemble((mark, colour), " ", prose(name))
        table.add_row(label, prose(row.exercise.title), _score(row), prose(status, colour))
    terminal.console.print(table, soft_wrap=False)
    terminal.say()
    if any(row.result and row.result.public_only for row in rows.values()):
        terminal.say(prose("A public score covers the public checks only.", "dim"))
    terminal.say(_next_step(rows), label="Next: ")
    return 0


def _score(row: _Row) -> str:
    if row.result is None or row.result.score is None:
        return f"- / {format_points(row.exercise.points)}"
    return "public " * row.result.public_only + fraction(row.result.score, row.result.max_score)


def _unmet(row: _Row, rows: dict[str, _Row]) -> list[str]:
    """Prerequisites advise; they lock nothing. One that was left out of the course is ignored."""
    results = {name: rows[name].result for name in row.exercise.settings.requires if name in rows}
    return [name for name, result in results.items() if not (result and result.full_marks)]


def _next_step(rows: dict[str, _Row]) -> str:
    waiting = [row for row in rows.values() if row.state is not State.DONE]
    if not waiting:
        return "Nothing: every exercise is done."
    row = min(waiting, key=lambda row: (row.state not in _MARKS, bool(_unmet(row, rows))))
    name, result = row.exercise.name, row.result
    if row.state is State.STALE:
        return f"Your work has changed. Run `grade {name}`."
    if result and row.state is State.IN_PROGRESS:
        if result.status is not Status.GRADED:
            return f"{result.message} {Outline(result).remedy}"
        return f"{Outline(result).next_step} Then run `grade {name}`. Stuck? `grade hint {name}`"
    return f"Read {statement_path(row.exercise)}, then run `grade {name}`."
