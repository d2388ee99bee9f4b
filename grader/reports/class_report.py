"""`index.html`: the class at a glance, for staff."""

import base64
import hashlib
import re
import statistics
from collections import Counter
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from grader.gradebook.arithmetic import Mark
from grader.gradebook.book import Gradebook
from grader.gradebook.flags import ZEROS_WAIT, Flag, flags_of, libraries_to_install, zeros_wait
from grader.gradebook.history import describe, history
from grader.gradebook.replay import in_force
from grader.gradebook.rows import ExerciseInfo
from grader.locations import TEMPLATES
from grader.reports.alike import AlikeCode
from grader.reports.insights import Insights, distribution
from grader.reports.templating import render
from grader.result import Status, format_points


class ClassStatistics(NamedTuple):
    """A class's figures. `marked` leaves out missing, unreadable and lacking marks."""

    marked: list[Mark]
    statuses: Counter[str]
    mean: float
    median: float
    maximum: float

    @classmethod
    def of(cls, info: ExerciseInfo, marks: list[Mark]) -> "ClassStatistics":
        scored = (mark for mark in marks if mark.score is not None)
        marked = [mark for mark in scored if mark.status is Status.GRADED or mark.overridden]
        scores = [mark.score or 0 for mark in marked] or [0]
        return cls(
            marked,
            Counter(mark.shown_status for mark in marks),
            round(statistics.fmean(scores), 2),
            statistics.median(scores),
            max((mark.max_score for mark in marks), default=info.points),
        )


def render_report(book: Gradebook, name: str, marks: list[Mark], alike: AlikeCode) -> bytes:
    info = book.exercises()[name]
    insights = Insights(info.tasks)
    attention: dict[Flag, list[tuple[Mark, str]]] = {flag: [] for flag in Flag}
    rows = []
    for mark in marks:
        result = book.records.result(mark.grading.record)
        insights.add(mark.student, result, mark.grading.summary.behaviours)
        flags = flags_of(mark)
        for flag, detail in flags.items():
            attention[flag].append((mark, detail))
        notes = [task.diagnosis.id for task in result.tasks if task.diagnosis]
        notes += [decision.title for decision in mark.adjustments]
        rows.append(_row(mark, info, [*dict.fromkeys(notes)], bool(flags)))
    figures = ClassStatistics.of(info, marks)
    script = (TEMPLATES / "class" / "table.js").read_text(encoding="utf-8")
    return render(
        "class/report.html",
        course=book.course(),
        name=name,
        names={mark.student: mark.identity.name for mark in marks},
        zeros_wait=ZEROS_WAIT if zeros_wait(marks) else "",
        libraries=libraries_to_install(marks),
        info=info,
        figures=figures,
        counts=distribution(figures.marked),
        attention={flag: found for flag, found in attention.items() if found},
        needing=sum(row["flagged"] for row in rows),
        insights=insights,
        alike=alike,
        class_rules=[describe(r) for r in in_force(book, name).values() if not r.student],
        untimed=sum(mark.untimed for mark in marks),
        history=history(book, name),
        rows=rows,
        with_code=_with_code,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    ).encode()


def render_overview(book: Gradebook, marks: dict[str, list[Mark]]) -> bytes:
    """The front page of a folder that holds several exercises."""
    exercises = [
        {
            "name": name,
            "info": info,
            "figures": ClassStatistics.of(info, marks[name]),
            "needing": sum(bool(flags_of(mark)) for mark in marks[name]),
        }
        for name, info in book.exercises().items()
    ]
    return render("class/overview.html", course=book.course(), exercises=exercises).encode()


def _row(mark: Mark, info: ExerciseInfo, notes: list[str], flagged: bool) -> dict[str, Any]:
    tasks = {} if mark.held else mark.grading.summary.tasks
    scores = [mark.score, *map(tasks.get, info.tasks)]
    return {
        "student": mark.student,
        "name": mark.identity.name,
        "also": " ".join(mark.identity.identifiers.values()),
        "status": mark.shown_status,
        "scores": ["" if score is None else format_points(score) for score in scores],
        "notes": "; ".join(notes),
        "flagged": flagged,
    }


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
