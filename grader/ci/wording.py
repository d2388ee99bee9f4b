"""What every platform says about a run, as plain text, so that they all say the same."""

import math
from collections.abc import Iterator, Sequence

from grader.reports.plain import printable
from grader.result import Check, CheckStatus, Result, Status, Task, format_points

PUBLIC_ONLY = "Public checks only. The mark that counts comes from the staff's own run."
NO_SCORE = "No score: the grader or the course has a fault"
MOST_IN_A_FIELD = 1500  # characters


def has_fault(results: Sequence[Result]) -> bool:
    return any(result.status is Status.GRADER_FAULT for result in results)


def is_untouched(result: Result) -> bool:
    return result.status in (Status.GRADED, Status.MISSING) and not result.attempted


def is_red(results: Sequence[Result]) -> bool:
    """An exercise that has not been started fails no run."""
    return not all(result.full_marks or is_untouched(result) for result in results)


def totals(results: Sequence[Result]) -> tuple[float, float]:
    """The score and the maximum, rounded as they are written. Not for a run with a fault."""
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


def failures(task: Task) -> list[Check]:
    return [check for check in task.checks if check.status is not CheckStatus.PASSED]


def about_check(check: Check) -> str:
    """Why it failed, the smallest failing input first. It may hold the student's own text."""
    lines = [check.message]
    if evidence := check.evidence:
        for name in ("call", "expected", "actual", "difference", "error", "printed"):
            if text := getattr(evidence, name).strip("\n"):
                lines.append(f"{name}: {shortened(text, MOST_IN_A_FIELD)}".replace("\n", "\n  "))
        lines += [f"at {place}: {place.code}" for place in evidence.trace[-1:]]
    return printable("\n".join(filter(None, lines)))


def about_diagnosis(task: Task) -> str:
    return f"Likely cause: {printable(task.diagnosis.message)}" if task.diagnosis else ""


def about_task(task: Task) -> str:
    """One complaint for a task that has lost points, and the titles of its other failures."""
    first, *rest = failures(task)
    lines = [f"{first.title}: {first.status}", about_check(first), about_diagnosis(task)]
    lines += [f"Also: {check.title}: {check.status}" for check in rest]
    return printable("\n".join(filter(None, lines)))


def remarks(result: Result) -> Iterator[str]:
    """What concerns the whole file."""
    if result.message:
        yield printable(result.message)
    for note in result.notes:
        yield printable(f"{note.location}: {note.message}" if note.location else note.message)


def about_exercise(result: Result) -> str:
    parts = list(remarks(result))
    for task in result.tasks if result.attempted else ():
        line = f"{task.name}: {out_of(task.score, task.max_score)}"
        detail = "" if task.passed else about_task(task) if task.attempted else "Not written yet."
        parts.append(f"{line}\n{detail}".strip().replace("\n", "\n  "))
    return "\n".join(parts)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 4]} ..."
