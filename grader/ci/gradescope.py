"""Builds Gradescope's `results.json`, as plain text since the default format renders HTML."""

from collections.abc import Iterator, Sequence
from typing import Any

from grader.ci import wording
from grader.reports.outline import Outline
from grader.reports.plain import printable
from grader.result import CheckStatus, Result

VISIBILITIES = ("after_published", "after_due_date", "visible", "hidden")
_SETTINGS = {
    "visibility": "visible",
    "stdout_visibility": "hidden",
    **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
}
# Gradescope treats results that have no score as an autograder error, not as a zero.
FAULT = _SETTINGS | {"output": f"{wording.NO_SCORE}. It is not your mistake; tell the staff."}


def results_json(results: Sequence[Result], hidden_visibility: str) -> dict[str, Any]:
    if wording.has_fault(results):
        return dict(FAULT)
    if held := [result for result in results if result.held]:
        lines = [f"{r.exercise}: {remark}" for r in held for remark in wording.remarks(r)]
        return _SETTINGS | {
            "output": printable("\n".join(["No score yet. Tell the staff.", *lines]))
        }
    lines = [f"{result.exercise}: graded {result.file}" for result in results if result.file]
    lines += [f"{r.exercise}: {remark}" for r in results for remark in wording.remarks(r)]
    tests = [test for result in results for test in _tests(result, hidden_visibility)]
    if any(test["visibility"] != "visible" for test in tests):
        lines.append("Hidden checks count towards your mark too, but are not shown yet.")
    output = printable("\n".join(lines))
    return _SETTINGS | {"score": wording.totals(results)[0], "output": output, "tests": tests}


def _tests(result: Result, hidden_visibility: str) -> Iterator[dict[str, Any]]:
    if not result.tasks:
        name = f"{result.exercise}: {result.status}"
        yield _test(name, False, 0, result.max_score, "\n".join(wording.remarks(result)), "visible")
    for outline in Outline(result).tasks:
        task = outline.task
        for check in task.checks:
            passed = check.status is CheckStatus.PASSED
            lines = [] if passed else [f"{check.status.capitalize()}.", wording.about_check(check)]
            # The cause goes on the main failure, which is hidden only if no public check failed.
            lines += [wording.about_cause(outline)] if check is outline.lead else []
            yield _test(
                f"{result.exercise}, {task.name}: {check.title}",
                passed,
                check.score,
                check.max_score,
                "\n".join(filter(None, lines)),
                hidden_visibility if check.hidden else "visible",
            )


def _test(
    name: str, passed: bool, score: float, max_score: float, output: str, visibility: str
) -> dict[str, Any]:
    return {
        "name": name,
        "status": "passed" if passed else "failed",
        "score": wording.rounded(score),
        "max_score": wording.rounded(max_score),
        "output": output,
        "visibility": visibility,
    }
