"""A student's feedback as HTML: one self-contained page, or a fragment for a notebook."""

import re
from typing import Any

from markupsafe import Markup, escape

from grader.course import Exercise
from grader.reports.cells import render_cells
from grader.reports.highlight import highlighted_lines
from grader.reports.listing import Listing
from grader.reports.outline import Outline, changes_of, evidence_rows, signed
from grader.reports.plain import printable
from grader.reports.statement import rendered_statement
from grader.reports.templating import render
from grader.result import Picture, Record


def render_page(
    record: Record,
    exercise: Exercise,
    *,
    staff: bool = False,
    inserts: dict[str, Markup] | None = None,
    frame: dict[str, Any] | None = None,
) -> str:
    """Nothing from `record.staff` is on the page unless `staff` is set.

    `inserts` are the gradebook's parts of a staff view: `style`, `top`, `answers` and `files`.
    `frame` names a `layout` to put the feedback in, and holds what that needs.
    """
    outline = Outline(record.result, record.staff.hidden if staff else None, record.answers)
    page = render(
        "feedback/page.html",
        **(frame or {}) | _values(record, exercise, outline),
        staff=record.staff if staff else None,
        inserts=inserts or {},
        listing=Listing(record.cells, record.files, outline),
        answers={} if inserts else {n: render_cells(c) for n, c in record.answers.items()},
        statement=rendered_statement(exercise),
    )
    return _encodable(page)


def render_inline(record: Record, exercise: Exercise) -> str:
    """For a notebook's output area, which already has the code and the statement around it."""
    values = _values(record, exercise, Outline(record.result, None, record.answers))
    return _encodable(render("feedback/inline.html", **values, listing=None, statement=None))


def _values(record: Record, exercise: Exercise, outline: Outline) -> dict[str, Any]:
    return {
        "exercise": exercise,
        "result": record.result,
        "outline": outline,
        "pictures": _pictures(record, outline),
        "changes_of": changes_of,
        "evidence_rows": evidence_rows,
        "signed": signed,
        "text": printable,
        "prose": _prose,
        "python": _python,
    }


def _pictures(record: Record, outline: Outline) -> dict[str, Picture]:
    """By task. The exercise's own goes to the first failing task that can have spoilt it."""
    pictures, own = dict(record.pictures), record.picture
    failing = (view.task.name for view in outline.tasks if view.state == "failed")
    name = own and next((n for n in failing if own.tasks is None or n in own.tasks), None)
    if own and name and name not in pictures and own.differs:
        pictures[name] = own
    return pictures


def _prose(words: str) -> Markup:
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(printable(words)))))


def _python(source: str) -> Markup:
    return Markup("\n".join(highlighted_lines(source)))


def _encodable(html: str) -> str:
    """Replaces what cannot be encoded, since a file's name may hold bytes that are not text."""
    return html.encode(errors="replace").decode()
