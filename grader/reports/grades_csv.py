"""`grades.csv`: a row for each student."""

from grader.gradebook.arithmetic import Mark
from grader.gradebook.rows import ExerciseInfo
from grader.platforms.spreadsheet import Value, csv_bytes
from grader.reports.attention import Reason, reasons_for
from grader.result import exact

# The row's other cells say these already.
_EVIDENT = (Reason.LOW, Reason.MISSING)
_OWN = ("student", "name", "status", "score", "max_score", "staff_change", "days_late", "notes")


def exercise_csv(info: ExerciseInfo, marks: list[Mark]) -> bytes:
    """The tasks' columns and `staff_change` add up to `score`."""
    tasks = [f"{task} (task)" if task in _OWN else task for task in info.tasks]
    rows: list[list[Value]] = [[*_OWN[:5], *tasks, *_OWN[5:]]]
    for mark in marks:
        summary = mark.grading.summary
        lacking = None if summary.score is None else 0
        change = float(exact(mark.score or 0) - exact(summary.score or 0))
        notes = [
            f"{reason}: {detail}" if detail else reason
            for reason, detail in reasons_for(mark, info).items()
            if detail or reason not in _EVIDENT
        ]
        rows.append(
            [
                *(mark.student, mark.identity.name, mark.status, mark.score, mark.max_score),
                *(summary.tasks.get(task, lacking) for task in info.tasks),
                *(None if mark.score is None else change, mark.days_late, " | ".join(notes)),
            ]
        )
    return csv_bytes(rows)


def course_csv(marks: dict[str, list[Mark]]) -> bytes:
    """A column for each exercise. A grader fault leaves its cell, and the total, blank."""
    students: dict[str, dict[str, Mark]] = {}
    for exercise, of_exercise in marks.items():
        for mark in of_exercise:
            students.setdefault(mark.student, {})[exercise] = mark
    most = float(sum(exact(max((m.max_score for m in ms), default=0)) for ms in marks.values()))
    rows: list[list[Value]] = [["student", "name", "score", "max_score", *marks]]
    for student, own in sorted(students.items()):
        name = next((mark.identity.name for mark in own.values() if mark.identity.name), "")
        scores = [mark.score for mark in own.values()]
        total = None if None in scores else float(sum(exact(score or 0) for score in scores))
        cells = (own[exercise].score if exercise in own else None for exercise in marks)
        rows.append([student, name, total, most, *cells])
    return csv_bytes(rows)
