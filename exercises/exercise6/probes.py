"""A probe of random draws names the first property that they break, or reads None.

The sizes make every reading practically certain, however the code draws. No vote here is tied.
"""

import re
from contextlib import suppress

import numpy as np
from numpy.random import default_rng

from grader import as_labels, as_parts, probe

from .spies import numbered, scripted


def draw(student, n, size, rngs):
    return list(student.bootstrap_indices.each([(n, size, rng) for rng in rngs]))


def flaw_in_seeding(outcomes):
    """`outcomes` gives the result for each of a list of generators."""
    rng = default_rng(1)
    first, following, again, other = outcomes([rng, rng, default_rng(1), default_rng(2)])
    flaws = {
        "unrepeatable": again != first,
        "own seed": other == first,
        "stalled": following == first,
    }
    return next((flaw for flaw, is_seen in flaws.items() if is_seen), None)


def flaw_in_coverage(rows, n):
    """For a few hundred draws a row, or more."""
    seen = sorted(set(rows))
    if seen != list(range(n)):
        known = {(0, n - 1): "never last", (1, n): "never first", (0, n + 1): "n drawn"}
        known[1, n + 1] = "counts from 1"
        if seen != list(range(seen[0], seen[-1] + 1)):
            return "gaps"
        return known.get((seen[0], seen[-1] + 1), "only a part" if seen[-1] < n else "out of range")
    shares = np.bincount(rows) * n / len(rows)
    if max(shares[0], shares[-1]) < 0.75 < shares[1:-1].min() and np.ptp(shares[1:-1]) < 0.5:
        return "ends are rare"
    return "uneven" if abs(shares - 1).max() > 0.35 else None


@probe("bootstrap_indices")
def sample_form(student):
    try:
        with suppress(ValueError):  # more draws than rows
            if isinstance(draw(student, 5, 9, [default_rng(0)])[0], int):
                return "one index"
        drawn = draw(student, 60, 45, [default_rng(0)] * 3)
    except AttributeError as error:
        if re.search(r"Generator' object has no attribute '(rand|seed|choices|sample)", str(error)):
            return "method of another library"
        raise
    drawn = [list(rows) if isinstance(rows, set) else as_parts(rows) for rows in drawn]
    kinds = {type(row) for rows in drawn for row in rows}
    if kinds != {int}:
        return "floats" if kinds == {float} else "not indices"
    repeats = any(len(set(rows)) < len(rows) for rows in drawn)
    sizes = {len(rows) for rows in drawn}
    if not repeats:
        return (
            "no repeats" if sizes == {45} else "repeats dropped" if max(sizes) < 45 else "all rows"
        )
    if sizes == {60}:
        return "n draws" if max(map(max, drawn)) > 45 else "swapped"
    if sizes != {45}:
        return sizes
    return "one row" if all(len(set(rows)) == 1 for rows in drawn) else None


@probe("bootstrap_indices")
def sample_chance(student):
    if sample_form.function(student):
        return None
    if flaw := flaw_in_seeding(lambda rngs: list(map(list, draw(student, 60, 45, rngs)))):
        return flaw
    if max(draw(student, 1000, 20, [default_rng(0)])[0]) < 20:
        return "range is size"
    rows = as_parts(draw(student, 10, 5000, [default_rng(0)])[0])
    if flaw := "size is capped" if len(rows) == 10 else flaw_in_coverage(rows, 10):
        return flaw
    if len(set(map(tuple, draw(student, 24, 20, [default_rng(0)] * 70)))) < 62:
        return "few samples"
    halves = [
        np.mean(np.less(draw(student, n, 1200, [default_rng(0)])[0], n // 2))
        for n in (66, 170, 600)
    ]
    return "uneven" if max(halves) > 0.58 else None


BAGS = [(7, [4, 1, 4, 2, 1, 4, 5]), (9, [5, 2, 2, 0]), (4, [3, 1, 1, 3, 3, 1, 3]), (3, [2, 0, 1])]


@probe("out_of_bag", BAGS)
def rows_left_out(student, n, indices):
    rows = student.out_of_bag(n, np.array(indices))
    if np.ndim(rows) != 1 and not isinstance(rows, set):
        return rows
    return "mask" if any(type(row) is bool for row in rows) else sorted(rows)


# Nine models a column; the counts in each column all differ.
TWO_CLASSES = ["011010110", "100001001", "101111110", "000100010"]
THREE_CLASSES = ["120201020", "021212102", "101101211", "102202021", "210001210"]
WORDS = ["ox", "heron", "salamander"]
TABLES = [
    np.array([[labels[int(vote)] for vote in column] for column in columns]).T
    for columns, labels in (
        (TWO_CLASSES, [0, 1]),
        (THREE_CLASSES, [0, 1, 2]),
        (THREE_CLASSES[::-1], [7, 3, 12]),
        (TWO_CLASSES, [-1, 1]),
        (THREE_CLASSES, [-4, 2, -1]),
        (THREE_CLASSES, WORDS),
    )
]


def outcome(result, table):
    if np.ndim(result) == 0 or np.shape(result) == (1,):
        return "one label"
    if np.shape(result) == (len(table),):
        return "one a model"
    if np.shape(result) == table.shape:
        return "no vote"
    labels = as_labels(result, table.shape[1]).tolist()
    return "no winner" if "None" in map(str, labels) else labels


@probe("majority_vote", TABLES)
def vote(student, table):
    return outcome(student.majority_vote(table), table)


def bags_of(student, n, n_models, rng):
    trial = numbered(n, n_models)
    student.bagging_predict(*trial.arguments(rng))
    return sorted(sorted(bag.rows) for bag in trial.voters)


def flaw_in_models(student):
    trial, rows = numbered(60, 4), 60
    try:
        student.bagging_predict(*trial.arguments(default_rng(0)))
    except AttributeError as error:
        if "'MakeModel' object has no attribute 'fit'" in str(error):
            return "make_model not called"
        raise
    except (IndexError, ValueError, TypeError):
        pass  # what the models saw may still tell
    if not trial.bags:
        raise ValueError("no model was fitted")
    if any(bag.is_refit for bag in trial.bags):
        return "refitted"
    if not trial.voters:
        return "asked about other rows" if any(bag.was_asked for bag in trial.bags) else "not asked"
    if len(trial.voters) != 4:
        return "one model" if len(trial.voters) == 1 else "number of models"
    bags = [bag.rows for bag in trial.voters]
    if any(None in bag for bag in bags):
        return "other rows"
    if not all(bag.labels for bag in trial.voters):
        return "wrong labels"
    sizes, repeats = set(map(len, bags)), any(len(set(bag)) < len(bag) for bag in bags)
    if sizes != {rows}:
        is_thinned = not repeats and min(sizes) > 20 and len(set(map(frozenset, bags))) > 1
        return "repeats dropped" if is_thinned and sizes_vary(student) else "bag size"
    if not repeats:
        return "no repeats"
    return "same bag" if len({tuple(sorted(bag)) for bag in bags}) == 1 else None


def sizes_vary(student):
    return len(set(map(len, bags_of(student, 400, 12, default_rng(0))))) > 1


@probe("bagging_predict")
def bags(student):
    if flaw := flaw_in_models(student):
        return flaw
    if flaw := flaw_in_seeding(lambda rngs: [bags_of(student, 40, 2, rng) for rng in rngs]):
        return flaw
    large = sorted(map(set, bags_of(student, 300, 3, default_rng(0))), key=len)
    if large[0] < large[1] < large[2]:
        return "sample of a sample"
    rows = {row for bag in bags_of(student, 10, 25, default_rng(0)) for row in bag}
    if flaw := flaw_in_coverage(list(rows), 10):
        return flaw
    if all(len(set(bag)) == 40 for bag in bags_of(student, 40, 1, default_rng(0))):
        return "lone model has every row"
    is_mixed = [len(set(bag)) == 2 for bag in bags_of(student, 2, 30, default_rng(0))]
    return "every class is drawn" if all(is_mixed) else None


@probe("bagging_predict")
def bagged_votes(student):
    """Read only if the models are in order, since a script needs the right number of them."""
    if flaw_in_models(student):
        return None
    outcomes = []
    for table in TABLES:
        try:
            result = student.bagging_predict(*scripted(table).arguments(default_rng(0)))
            outcomes.append(outcome(result, table))
        except (TypeError, ValueError, IndexError, KeyError):
            outcomes.append("raises")
    return outcomes
