"""Every bundled exercise passes `grade verify`, and is as full as the course promises."""

import pytest
from support import BUNDLED_COURSE, verdict_on

CORE = [f"exercise{number}" for number in range(1, 8)]


@pytest.mark.parametrize("name", BUNDLED_COURSE.names())
def test_the_exercise_verifies(grader, name):
    exercise = BUNDLED_COURSE.exercise(name)
    verdict = verdict_on(grader, name, seeds=2, with_kernel=True)
    assert (verdict.problems, verdict.warnings) == ([], [])
    mistakes = {mistake.id for mistake in grader.judge(name).answers.mistakes()}
    assert len(mistakes) >= (15 if name in CORE else 10)
    assert exercise.points == 10
    assert exercise.notebook.is_file()
    assert exercise.picture.is_file()
