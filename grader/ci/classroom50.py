"""Classroom 50's `result.json`. It takes whole numbers only, so points go in as hundredths."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from grader.ci import wording
from grader.errors import UsageError
from grader.result import Result

SCALE = 100
_FROM_THE_RUNNER = {
    "classroom": "CLASSROOM",
    "assignment": "ASSIGNMENT",
    "assignment_type": "ASSIGNMENT_TYPE",
    "owner": "OWNER",
    "submission": "SUBMISSION_TAG",
    "commit": "COMMIT_URL",
    "release": "RELEASE_URL",
    "review": "REVIEW_URL",
}


def identity(environment: Mapping[str, str]) -> dict[str, str]:
    """Reads whose submission this is from the runner's environment variables."""
    if unset := [name for name in _FROM_THE_RUNNER.values() if not environment.get(name)]:
        raise UsageError(f"Classroom 50's runner has not set {', '.join(unset)}.")
    return {field: environment[name] for field, name in _FROM_THE_RUNNER.items()}


def result_json(results: Sequence[Result], identity: Mapping[str, str]) -> dict[str, Any]:
    """Builds `result.json`: a test for each task, or one for an exercise that was not graded."""
    rows: list[tuple[str, bool, float, float]] = []
    for result in results:
        name = result.exercise
        rows += [(f"{name}: {t.name}", t.passed, t.score, t.max_score) for t in result.tasks]
        if not result.tasks:
            rows.append((f"{name}: {result.status}", False, 0, result.max_score))
    maxima = _whole(Fraction(most) * SCALE for *_, most in rows)
    shares = (Fraction(score) / Fraction(most or 1) for *_, score, most in rows)
    scores = _whole(share * most for share, most in zip(shares, maxima, strict=True))
    return {
        "schema": "classroom50/result/v1",
        **identity,
        "datetime": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "score": sum(scores),
        "max-score": sum(maxima),
        "tests": [
            {"test-name": name, "passed": passed, "score": score, "max-score": most}
            for (name, passed, _, _), score, most in zip(rows, scores, maxima, strict=True)
        ],
    }


def outputs(results: Sequence[Result]) -> dict[str, str]:
    """Returns the commit status, since the runner's own would fail untouched exercises."""
    status = "failure" if wording.is_red(results) else "success"
    return {"status": status, "summary": wording.headline(results)}


def _whole(amounts: Iterable[Fraction]) -> list[int]:
    """Rounds amounts to integers by their running total, so rounding errors do not add up."""
    running = (math.floor(total + Fraction(1, 2)) for total in accumulate(amounts))
    return [after - before for before, after in pairwise([0, *running])]
