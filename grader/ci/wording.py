"""The plain-text messages that all CI platforms share."""

import math
from collections.abc import Iterator, Sequence

from grader.reports.outline import Outline, TaskOutline, evidence_rows
from grader.reports.plain import printable
from grader.result import Check, Result, Status, format_points

PUBLIC_ONLY = "Public checks only. The mark that counts comes from the staff's own run."
NO_SCORE = "No score: the grader or the course has a fault"
MOST_IN_A_FIELD = 1500  # characters


def has_fault(results: Sequence[Result]) -> bool:
    return any(result.status is Status.GRADER_FAULT for result in results)


def is_untouched(result: Result) -> bool:
    return result.status in (Status.GRADED, Status.MISSING) and not result.attempted


def is_red(results: Sequence[Result]) -> bool:
    """Whether the run fails: some exercise is neither untouched nor at full marks."""
    return not all(result.full_marks or is_untouched(result) for result in results)


def totals(results: Sequence[Result]) -> tuple[float, float]:
    """The total score and maximum, rounded for display. Do not call it after a grader fault."""
    scores = math.fsum(result.score or 0 for result in results)
    return rounded(scores), rounded(math.fsum(result.max_score for result in results))


def rounded(points: float) -> float:
    return float(format_points(points))


def out_of(score: float, max_score: float) -> str:
    return f"{format_points(score)} / {format_points(max_score)}"


def headline(results: Sequence[Result]) -> str:
    if has_fault(results):
        return NO_SCORE
    return f"{out_of(*totals(results))} on the public checks"


def mark(result: Result) -> str:
    return "no score" if result.score is None else out_of(result.score, result.max_score)


def state(result: Result) -> str:
    if result.status is not Status.GRADED:
        return str(result.status)
    return "passed" if result.full_marks else "to fix" if result.attempted else "not started"


def about_check(check: Check) -> str:
    """Describes a failed check: message, evidence and line. It may quote the student's text."""
    lines = [check.message]
    for label, text in evidence_rows(check):
        lines.append(f"{label}: {_shortened(text)}".replace("\n", "\n  "))
    if check.evidence and check.evidence.trace:
        place = check.evidence.trace[-1]
        lines.append(f"At {place}: {place.code}")
    return printable("\n".join(filter(None, lines)))


def about_cause(outline: TaskOutline) -> str:
    cause = f"Likely cause: {outline.diagnosis}" if outline.diagnosis else ""
    return printable("\n".join(filter(None, [cause, outline.remark])))


def about_task(outline: TaskOutline) -> str:
    """Describes a task's main failure in full, and lists its other failures by title."""
    if outline.state == "not attempted":
        return "Not written yet."
    if outline.cause or not (lead := outline.lead):
        return about_cause(outline)
    lines = [f"{lead.title}: {lead.status}", about_check(lead), about_cause(outline)]
    lines += [f"Also: {check.title}: {check.status}" for check in outline.other_failures]
    return printable("\n".join(filter(None, lines)))


def remarks(result: Result) -> Iterator[str]:
    """Yields the messages about the whole file, as opposed to one task."""
    if result.message:
        yield printable(result.message)
    if result.held:
        yield result.held
    for note in Outline(result).notes:
        yield printable(f"{note.location}: {note.message}" if note.location else note.message)


def about_exercise(result: Result) -> str:
    parts = list(remarks(result))
    for outline in Outline(result).tasks if result.attempted else ():
        line = f"{outline.task.name}: {out_of(outline.task.score, outline.task.max_score)}"
        parts.append(f"{line}\n{about_task(outline)}".strip().replace("\n", "\n  "))
    return "\n".join(parts)


def _shortened(text: str) -> str:
    return text if len(text) <= MOST_IN_A_FIELD else f"{text[:MOST_IN_A_FIELD]} ..."
