"""Checks the distribution of random draws, and almost never fails a right answer."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from grader.checks.failure import Mismatch
from grader.checks.show import show

# Per call, so that a hundred calls together still fail a right answer less than once in 1e9.
FALSE_ALARM = 1e-11


def is_plausible(count: int, trials: int, probability: float, tests: int = 1) -> bool:
    """Whether chance can explain `count`, by a Chernoff bound split over `tests` counts."""
    share = count / trials
    if probability in (0, 1):
        return share == probability
    pairs = ((share, probability), (1 - share, 1 - probability))
    divergence = sum(seen * math.log(seen / due) for seen, due in pairs if seen)
    return trials * divergence <= math.log(2 * tests / FALSE_ALARM)


def expect_frequency(
    counts: int | Sequence[int], trials: int, probability: float, what: str
) -> None:
    """Fail unless each count fits `trials` independent trials with this probability.

    `what` names the event in the message; `{}` in it stands for the count's position.
    """
    observed = [int(n) for n in counts] if isinstance(counts, Iterable) else [int(counts)]
    worst = max(range(len(observed)), key=lambda i: abs(observed[i] - trials * probability))
    for index in (worst, *range(len(observed))):
        if not is_plausible(observed[index], trials, probability, len(observed)):
            raise _too_uneven(what.replace("{}", str(index)), observed[index], trials, probability)


def expect_uniform(draws: Iterable[Hashable], outcomes: Iterable[Hashable], what: str) -> None:
    """Fail unless the independent draws are spread evenly over `outcomes`, and only those.

    `what` names an outcome in the message, with `{}` for its value.
    """
    counts = Counter(draws)
    possible = dict.fromkeys(outcomes)
    trials = counts.total()
    for outcome in (*counts, *possible):
        probability = 1 / len(possible) if outcome in possible else 0
        if not is_plausible(counts[outcome], trials, probability, len(possible)):
            event = what.replace("{}", show(outcome))
            raise _too_uneven(event, counts[outcome], trials, probability)


def _too_uneven(event: str, count: int, trials: int, probability: float) -> Mismatch:
    return Mismatch(
        "The draws are further from even than chance can explain.",
        difference=f"In {trials} draws, {event} {count} times; "
        f"about {trials * probability:.0f} would be right.",
        kind="draws",
    )
