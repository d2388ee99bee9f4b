"""The steps of a verification, in two parts that take about as long and can run side by side."""

from typing import NamedTuple

from grader.authoring.verify import materials, wrong_answers
from grader.authoring.verify.right_answers import try_right_answers
from grader.authoring.verify.verification import SEEDS, Verdict, Verification
from grader.course import Exercise
from grader.judge.grader import Grader


class Extent(NamedTuple):
    seeds: int = SEEDS
    with_kernel: bool = True
    with_mutants: bool = False

    def is_within(self, other: "Extent") -> bool:
        return all(own <= others for own, others in zip(self, other, strict=True))


LEAST = Extent(seeds=1, with_kernel=False)


def _right_answers(grader: Grader, exercise: Exercise, extent: Extent) -> Verdict:
    run = Verification(grader, exercise, extent.seeds)
    materials.inspect_layout(run)
    if exercise.tasks:
        try_right_answers(run)
    if extent.with_mutants:
        wrong_answers.try_mutants(run)
    return run.verdict


def _mistakes_and_handout(grader: Grader, exercise: Exercise, extent: Extent) -> Verdict:
    """They go together, since the handout records what each known mistake gives."""
    run = Verification(grader, exercise, extent.seeds)
    if exercise.tasks:
        wrong_answers.try_stub(run)
        wrong_answers.try_mistakes(run)
        wrong_answers.try_near_misses(run)
    materials.try_notebook(run, extent.with_kernel)
    if not run.verdict.problems:
        materials.try_handout(run)
    return run.verdict


PARTS = (_right_answers, _mistakes_and_handout)
