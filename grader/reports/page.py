"""A student's feedback, as one self-contained HTML page."""

from grader.course import Exercise
from grader.reports.templating import render
from grader.result import Record


def render_page(record: Record, exercise: Exercise, *, staff: bool = False) -> str:
    """Nothing from `record.staff` is on the page unless `staff` is set."""
    return render("feedback/page.html", result=record.result, exercise=exercise)
