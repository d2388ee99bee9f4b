"""Whom a person should look at, and why."""

from enum import StrEnum

from grader.gradebook.arithmetic import Mark
from grader.gradebook.rows import ExerciseInfo
from grader.result import Status

LOW_SHARE = 0.5


class Reason(StrEnum):
    """The most urgent first."""

    FAULT = "Grader fault: no mark"
    UNREADABLE = "Unreadable"
    DOUBT = "To confirm"
    ABSENT = "No longer in the download"
    UNMARKED = "Written answers to mark"
    FORBIDDEN = "Called a forbidden library"
    MISSING = "Missing"
    UNTOUCHED = "No task attempted: the untouched stub, or the wrong file"
    LOW = "Below half marks"


def reasons_for(mark: Mark, info: ExerciseInfo) -> dict[Reason, str]:
    """Each with its particulars, which may be none. An overridden total has had attention."""
    summary, found = mark.grading.summary, {}
    if not mark.overridden:
        if mark.status is Status.GRADER_FAULT:
            found[Reason.FAULT] = summary.fault
        elif mark.status is Status.UNREADABLE:
            found[Reason.UNREADABLE] = summary.message
        elif mark.status is Status.MISSING:
            found[Reason.MISSING] = summary.message if summary.work else ""
        elif summary.forbidden:
            found[Reason.FORBIDDEN] = ", ".join(summary.forbidden)
        elif not summary.attempted:
            found[Reason.UNTOUCHED] = ""
        elif (summary.score or 0) < LOW_SHARE * summary.max_score:
            found[Reason.LOW] = ""
    if doubts := [*mark.enrolment.remarks, *summary.ambiguities, *mark.concerns]:
        found[Reason.DOUBT] = " ".join(dict.fromkeys(doubts))
    if mark.enrolment.absent:
        stale = summary.basis != info.basis
        found[Reason.ABSENT] = "The earlier mark is kept" + (
            ", though the exercise or the grader has changed since." if stale else "."
        )
    if mark.unmarked:
        found[Reason.UNMARKED] = ", ".join(mark.unmarked)
    return found
