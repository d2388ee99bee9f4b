"""Decisions and gradings in the words that staff read."""

from datetime import datetime
from typing import NamedTuple

from grader.gradebook.book import Gradebook
from grader.gradebook.clock import format_time
from grader.gradebook.rows import Ruling
from grader.result import format_points


class Event(NamedTuple):
    time: str
    by: str
    student: str
    text: str

    @property
    def when(self) -> str:
        return format_time(datetime.fromisoformat(self.time))


def describe(ruling: Ruling) -> str:
    subject = f"{ruling.kind} {ruling.item}".strip()
    if ruling.cleared:
        value = "cleared"
    elif ruling.kind == "comment":
        return f"comment: {ruling.comment}"
    else:
        value = ruling.time or format_points(ruling.points)
    if ruling.penalty:
        value += f", penalty {ruling.penalty} a day"
    if ruling.at_most:
        value += f", at most {ruling.at_most}"
    return f"{subject}: {value}" + (f" ({ruling.comment})" if ruling.comment else "")


def history(book: Gradebook, exercise: str, student: str | None = None) -> list[Event]:
    """Every decision or, for one student, their gradings and the decisions that touch them."""
    events = []
    for time, summary in book.gradings(exercise, student) if student else []:
        text = str(summary.status)
        if summary.score is not None:
            text += f": {format_points(summary.score)} of {format_points(summary.max_score)}"
        events.append(Event(time, "grade batch", student or "", text))
    events += [
        Event(time, by, ruling.student, describe(ruling))
        for time, by, ruling in book.rulings(exercise)
        if student is None or ruling.student in ("", student)
    ]
    return sorted(events, key=lambda event: event.time)
