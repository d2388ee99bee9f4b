"""Gathers a task's examples: the calls of its public checks, and smaller ones made from those."""

import copy
import inspect
import pickle
import random
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from grader.checks.compare import noting_comparisons
from grader.checks.failure import UNSET
from grader.judge.examples.facts import all_hold, facts_of
from grader.judge.examples.shrinking import Values, bulk_of, shrunk, varied
from grader.judge.examples.worked import Worked, is_finite, uses_in
from grader.judge.running.outcome import run_check
from grader.judge.running.session import Session
from grader.judge.running.suite import FRESH_SEEDS, PUBLIC_SEED, PytestCheck
from grader.sandbox.child.faults.examples import Sample, Use, distance, results_of
from grader.sandbox.protocol.endpoint import Arguments
from grader.sandbox.protocol.values import NotData, Packer, TooLarge, is_data

MOST_OF_A_CHECK, MOST_USES, MOST_BYTES = 40, 12, 20_000
MOST_BYTES_IN_ALL = 150_000
MOST_MADE, MOST_TRIES = 48, 90


@dataclass
class _Found:
    check: str
    uses: list[Use]
    arguments: list[Arguments]

    @property
    def form(self) -> str:
        steps = zip(self.uses, self.arguments, strict=True)
        return repr([(u.target, u.name, len(args), list(kwargs)) for u, (args, kwargs) in steps])

    @property
    def values(self) -> Values:
        return [value for args, kwargs in self.arguments for value in (*args, *kwargs.values())]

    def with_values(self, values: Values) -> "_Found":
        rest = iter(values)
        arguments: list[Arguments] = [
            (tuple(next(rest) for _ in args), {name: next(rest) for name in kwargs})
            for args, kwargs in self.arguments
        ]
        return _Found(self.check, [replace(use) for use in self.uses], arguments)


def gather_examples(
    task: str, checks: list[PytestCheck], session: Session, reference: Any, rights: list[Any]
) -> list[Worked]:
    """Smallest first. `rights` are the task as the reference and the alternatives have it."""
    seen = [found for check in checks for found in _calls_of(task, check, session, reference)]
    seen = list({pickle.dumps(found.arguments): found for found in reversed(seen)}.values())[::-1]
    seen.sort(key=lambda found: bulk_of(found.values))
    sizes = accumulate(len(pickle.dumps(found.arguments)) for found in seen)
    seen = [found for found, size in zip(seen, sizes, strict=True) if size < MOST_BYTES_IN_ALL]
    with warnings.catch_warnings(action="ignore"), session.attempt():
        made = []
        with suppress(Exception):  # a course may pass data of any form, and has its own examples
            made = _made_from(seen, lambda found: _solve(found, rights, is_made=True))
        seen = [found for found in seen if _solve(found, rights, is_made=False)]
    ordered = sorted([*made, *seen], key=lambda found: bulk_of(found.values))
    return [worked for found in ordered for worked in _packed(found)]


def _calls_of(task: str, check: PytestCheck, session: Session, reference: Any) -> Iterator[_Found]:
    # A check without the reference has its expected values written out.
    is_literal = "reference" not in check.item.fixturenames and not check.draws
    is_literal &= "==" in inspect.getsource(check.item.function)
    for seed in (PUBLIC_SEED, *FRESH_SEEDS[:1] * check.draws):
        with noting_comparisons() as tolerances:
            run_check(check, session, reference, seed)
        groups = uses_in(list(session.end.calls_made), task)
        most = MOST_OF_A_CHECK if seed == PUBLIC_SEED else MOST_OF_A_CHECK // 5
        for group in groups[:: len(groups) // most + 1]:
            uses, arguments = [], []
            for use, call in group[:MOST_USES]:
                use.is_compared = call.result is not UNSET and is_data(call.result)
                tolerance = tolerances.get(id(call.result), 1e-9 if is_literal else None)
                use.is_pinned = use.is_compared and tolerance is not None
                use.tolerance = tolerance or use.tolerance
                uses.append(use)
                arguments.append(call.arguments or ((), {}))
            if list(_packed(found := _Found(check.id, uses, arguments))):
                yield copy.deepcopy(found)


def _made_from(seen: list[_Found], solves: Callable[[_Found], bool]) -> list[_Found]:
    chance, forms = random.Random(0), dict[str, list[_Found]]()
    for found in seen:
        forms.setdefault(found.form, []).append(found)
    rules = {f: set.intersection(*(facts_of(s.values) for s in same)) for f, same in forms.items()}
    made: dict[bytes, _Found | None] = dict.fromkeys(pickle.dumps(s.values) for s in seen)
    pinned = [found for found in seen if any(use.is_pinned for use in found.uses)]
    sources = [found for found in pinned or seen if found.values]
    for turn in range(MOST_TRIES if sources else 0):
        source = chance.choice(sources)
        values = source.values
        is_valid = partial(all_hold, rules[source.form])
        if turn % 3 and not any(isinstance(value, np.ndarray) for value in values):
            values = varied(values, [other.values for other in forms[source.form]], chance)
        values = shrunk(values, chance.choice((1, 2, 2, 3, 3, 4, 5)), is_valid, chance)
        if (key := pickle.dumps(values)) not in made and is_valid(values):
            found = source.with_values(values)
            made[key] = found if solves(found) else None
        if sum(map(bool, made.values())) == MOST_MADE:
            break
    return [found for found in made.values() if found]


def _solve(found: _Found, rights: list[Any], is_made: bool) -> bool:
    """Fills in the reference's results. Where right answers differ, no result is asked for."""

    def results(right: Any, values: Values) -> list[Any]:
        results_of(
            right,
            Sample(found.uses, b"", False),
            into := list[Any](),
            copy.deepcopy(found.with_values(values).arguments),
        )
        return into

    try:
        first, *others = (results(right, found.values) for right in rights)
        # Rounding makes ties, which two right answers may break in two ways.
        others += [results(rights[0], _nudged(found.values, sign)) for sign in (1, -1) * is_made]
        for index, use in enumerate(found.uses):
            use.is_compared &= is_data(first[index])
            use.expected = first[index] if use.is_compared else None
            gaps = (distance(o[index], use.expected, max(use.tolerance, 1e-7)) for o in others)
            is_agreed = use.is_compared and not any(gaps)
            if is_made and use.is_pinned and not (is_agreed and is_finite(use.expected)):
                return False
            use.is_pinned &= is_agreed
    except Exception:
        return False
    return any(use.is_compared for use in found.uses)


def _nudged(values: Values, sign: int) -> Values:
    def nudged(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype == float:
            noise = np.random.default_rng(value.size).uniform(-1, 1, value.shape)
            return value + sign * 1e-11 * noise * (value != 0)
        return value

    return [*map(nudged, values)]


def _packed(found: _Found) -> Iterator[Worked]:
    """Nothing, if it is large or is not plain data."""
    packer = Packer(room=MOST_BYTES)
    try:
        uses = [replace(use, expected=packer.pack(use.expected)) for use in found.uses]
        arguments = packer.pack(found.arguments)
    except (NotData, TooLarge):
        return
    if not packer.generators and packer.items < MOST_BYTES / 8:
        yield Worked(found.check, uses, arguments)
