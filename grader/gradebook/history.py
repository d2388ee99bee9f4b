"""Decisions and gradings in the words that staff read."""

from datetime import datetime
from typing import NamedTuple

from grader.gradebook.book import Gradebook
from grader.gradebook.clock import format_time
from grader.gradebook.rows import Decision
from grader.result import format_points


class Event(NamedTuple):
    time: str
    by: str
    student: str
    text: str

    @property
    def when(self) -> str:
        return format_time(datetime.fromisoformat(self.time))


def describe(decision: Decision) -> str:
    subject = f"{decision.kind} {decision.item}".strip()
    if decision.cleared:
        value = "cleared"
    elif decision.kind == "comment":
        return f"comment: {decision.comment}"
    else:
        value = decision.time or format_points(decision.points)
    if decision.penalty:
        value += f", penalty {decision.penalty} a day"
    if decision.at_most:
        value += f", at most {decision.at_most}"
    return f"{subject}: {value}" + (f" ({decision.comment})" if decision.comment else "")


def history(book: Gradebook, exercise: str, student: str | None = None) -> list[Event]:
    """Every decision or, for one student, their gradings and the decisions that touch them."""
    events = []
    for time, summary in book.gradings(exercise, student) if student else []:
        text = str(summary.status)
        if summary.score is not None:
            text += f": {format_points(summary.score)} of {format_points(summary.max_score)}"
        events.append(Event(time, "grade batch", student or "", text))
    events += [
        Event(time, by, decision.student, describe(decision))
        for time, by, decision in book.decisions(exercise)
        if student is None or decision.student in ("", student)
    ]
    return sorted(events, key=lambda event: event.time)
