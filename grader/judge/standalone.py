"""Plain `pytest exercises/exercise3`: each test shows the verdict that `grade` gives its check."""

import pytest

from grader.course import Exercise
from grader.errors import GradeError
from grader.intake.single import read_own_work
from grader.judge.panel import Panel
from grader.judge.suite import check_id
from grader.result import Check, CheckStatus

_VERDICTS = pytest.StashKey[dict[str, dict[str, Check] | str]]()


def report_judges_verdict(item: pytest.Function, exercise: Exercise) -> None:
    """The whole exercise is graded once, so that order, limits and follow-through are the same."""
    graded = item.config.stash.setdefault(_VERDICTS, {})
    if str(exercise.public) not in graded:
        graded[str(exercise.public)] = _grade(exercise)
    checks = graded[str(exercise.public)]

    def runtest() -> None:
        if isinstance(checks, str):
            pytest.fail(checks, pytrace=False)
        check = checks[check_id(item)]
        if check.status is not CheckStatus.PASSED:
            pytest.fail(_words(check), pytrace=False)

    vars(item).update(setup=lambda: None, runtest=runtest)


def _grade(exercise: Exercise) -> dict[str, Check] | str:
    try:
        with Panel(exercise.course) as panel:
            record = panel.grade(exercise.name, read_own_work(exercise))
    except GradeError as error:
        return str(error)
    checks = {check.id: check for task in record.result.tasks for check in task.checks}
    return record.staff.fault or record.result.message or checks


def _words(check: Check) -> str:
    lines = [f"{check.title}: {check.status}. {check.message}"]
    for part in ("call", "expected", "actual", "difference", "error") if check.evidence else ():
        if text := getattr(check.evidence, part):
            lines.append(f"{part}: {text}")
    return "\n".join(lines)
