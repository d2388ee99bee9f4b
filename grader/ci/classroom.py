"""Builds the payload for GitHub Classroom's grading reporter.

The reporter's table shows the share of tests that pass, while its notices add up their scores.
To make both show our score, we send two runners: `earned` has one passing test worth the score,
and `remaining` is worth the rest.

The reporter does not escape text, so nothing that a student wrote goes into the payload.
"""

import base64
import json
from collections.abc import Sequence
from typing import Any

from grader.ci import wording
from grader.result import Result


def outputs(results: Sequence[Result]) -> dict[str, str]:
    """Returns the two runners as step outputs, by name."""
    score, max_score = wording.totals(results)
    rest = wording.rounded(max_score - score)
    if score + rest != max_score:
        rest = max_score - score
    remaining = [
        _test(f"{result.exercise}: {wording.mark(result)}, {wording.state(result)}", "fail", 0)
        for result in results
        if not result.full_marks
    ]
    return {
        "earned": _runner([_test(wording.headline(results), "pass", score)], score, False),
        "remaining": _runner(
            remaining or [_test("Nothing remains", "pass", 0)], rest, wording.is_red(results)
        ),
    }


def _test(name: str, status: str, score: float) -> dict[str, Any]:
    return {"name": name, "status": status, "score": score, "line_no": 0}


def _runner(tests: list[dict[str, Any]], max_score: float, red: bool) -> str:
    status = "fail" if red else "pass"
    payload = {"version": 1, "status": status, "max_score": max_score, "tests": tests}
    return base64.b64encode(json.dumps(payload).encode()).decode()
