"""A probe of random draws names the first property that they break.

The sizes make every reading practically certain, however the code draws.
"""

import re

import numpy as np
from numpy.random import default_rng

from grader import as_parts, probe

from .spies import MakeModel, Model, fits_of, rigged, rows_of


def as_lists(split):
    parts = as_parts(split, 2)
    return [sorted(part) if isinstance(part, set) else as_parts(part) for part in parts]


def splits_of(student, n, n_test, count):
    cases = [(n, n_test, default_rng(0))] * count
    return [as_lists(split) for split in student.holdout_split.each(cases)]


def flaw_in_splits(splits, n):
    kinds = {type(row) for train, test in splits for row in train + test}
    if kinds != {int}:
        return "masks" if kinds == {bool} else "floats" if float in kinds else "not indices"
    if any(len(set(part)) < len(part) for split in splits for part in split):
        return "repeats"
    rows = [sorted(train + test) for train, test in splits]
    if all(found == list(range(1, n + 1)) for found in rows):
        return "counts from 1"
    if all(len(train) == n and test for train, test in splits):
        return "trains on everything"
    if any(set(train) & set(test) for train, test in splits):
        return "overlap"
    if all(found == list(range(n - 1)) for found in rows):
        return "last row lost"
    if any(set(found) - set(range(n)) for found in rows):
        return "out of range"
    return "rows lost" if any(len(found) < n for found in rows) else None


def flaw_in_seeding(outcomes, is_in_order):
    """`outcomes` gives the result for each of a list of generators."""
    shared = default_rng(1)
    first, again, later, other = outcomes([default_rng(1), shared, shared, default_rng(2)])
    if first != again:
        return "unrepeatable"
    if first == other:
        return "in order" if is_in_order(first) else "own seed"
    return "rng does not advance" if first == later else None


def is_evenly_spaced(rows):
    return len(set(np.diff(sorted(rows)))) == 1


def holdout_parts(student):
    try:
        small, large = splits_of(student, 40, 9, 12), splits_of(student, 40, 27, 12)
    except TypeError as error:
        if "'NoneType' object is not subscriptable" in str(error):
            return "slices None"
        raise
    if flaw := flaw_in_splits(small + large, 40):
        return flaw
    sizes = [{len(test) for _, test in splits} for splits in (small, large)]
    if max(map(len, sizes)) > 1:
        return "size varies"
    if sizes != [{9}, {27}]:
        return "n_test ignored" if sizes[0] == sizes[1] else sizes
    # For these, n_test / n * n is not n_test.
    awkward = [(49, 1), (100, 29), (100, 7), (10, 9), (10, 7)]
    exact = all(len(splits_of(student, n, size, 1)[0][1]) == size for n, size in awkward)
    return None if exact else "size rounded"


def holdout_chance(student):
    def tests(n, rngs):
        splits = student.holdout_split.each([(n, n // 2, rng) for rng in rngs])
        return [frozenset(as_lists(split)[1]) for split in splits]

    if flaw := flaw_in_seeding(lambda rngs: tests(60, rngs), is_evenly_spaced):
        return flaw
    drawn = tests(10, [default_rng(0)] * 50)
    if all(sum((row + 1) % 10 not in test for row in test) == 1 for test in drawn):
        return "one run"
    stuck = [row for row in range(10) if len({row in test for test in drawn}) == 1]
    if stuck:
        return "an end is stuck" if stuck in ([0], [9]) else "rows are stuck"
    return "few splits" if len(set(drawn)) <= 10 else None


@probe("holdout_split")
def holdout(student):
    return holdout_parts(student) or holdout_chance(student)


def flaw_in_folds(results, n, k):
    results = [[as_lists(fold) for fold in as_parts(folds)] for folds in results]
    tests = [[test for _, test in folds] for folds in results]
    if (count := len(tests[0])) != k:
        names = {k - 1: "one fold short", k + 1: "one fold over", 1: "one fold"}
        return "k rows a fold" if count > 1 and len(tests[0][0]) == k else names.get(count, count)
    flaw = flaw_in_splits([fold for folds in results for fold in folds], n)
    tested = [sorted(row for test in folds for row in test) for folds in tests]
    sizes = {len(test) for folds in tests for test in folds}
    if n % k and sizes == {n // k} and all(len(set(rows)) == len(rows) for rows in tested):
        return "remainder untested"
    if flaw:
        return flaw
    if all(rows == sorted(list(range(n)) * (k - 1)) for rows in tested):
        return "swapped"
    if any(len(set(rows)) < len(rows) for rows in tested):
        same = all(sorted(test) == sorted(tests[0][0]) for test in tests[0])
        return "one test set" if same else "tested twice"
    if any(len(rows) < n for rows in tested):
        return "rows untested"
    if len({tuple(sorted(map(len, folds))) for folds in tests}) > 1:
        return "sizes vary"
    return "uneven" if max(sizes) - min(sizes) > 1 else None


def flaw_with_rng(student, n, k):
    return flaw_in_folds(student.kfold_indices.each([(n, k, default_rng(0))] * 6), n, k)


def fold_parts(student):
    """What goes wrong if k divides n; failing that, what goes wrong if it does not."""
    if flaw := flaw_with_rng(student, 48, 4):
        if isinstance(flaw, int) or flaw in ("one fold over", "k rows a fold"):
            counts = {len(student.kfold_indices(60, k, default_rng(0))) for k in (2, 3)}
            return "k ignored" if len(counts) == 1 else flaw
        return flaw
    try:
        flaw = flaw_with_rng(student, 38, 5) or flaw_with_rng(student, 6, 4)
    except (ValueError, IndexError):
        return "crashes on a remainder"
    if isinstance(flaw, int) or flaw in ("one fold", "one fold short"):
        return "remainder lowers k"
    return flaw and f"{flaw}, with a remainder"


def partitions_of(student, cases):
    return [
        frozenset(frozenset(as_lists(fold)[1]) for fold in as_parts(folds))
        for folds in student.kfold_indices.each(cases)
    ]


def fold_chance(student):
    try:
        if len(set(partitions_of(student, [(48, 4)] * 2))) > 1:
            return "unrepeatable without rng"
    except AttributeError as error:
        return "needs rng" if "NoneType" in str(error) else "crashes"
    if flaw := flaw_in_seeding(
        lambda rngs: partitions_of(student, [(48, 4, rng) for rng in rngs]),
        lambda partition: all(map(is_evenly_spaced, partition)),
    ):
        return "few partitions" if flaw != "unrepeatable" and is_rotated(student) else flaw
    if is_rotated(student):
        return "few partitions"
    drawn = partitions_of(student, [(8, 2, default_rng(0))] * 60)
    together = {(a, b) for tests in drawn for test in tests for a in test for b in test}
    return "rows kept apart" if len(together) < 8 * 8 else None


def is_rotated(student):
    drawn = partitions_of(student, [(16, 2, default_rng(seed)) for seed in range(30)])
    return 1 < len(set(drawn)) <= 16


def reaction(student, n, k):
    try:
        student.kfold_indices(n, k, default_rng(0))
    except Exception as error:
        return "refused" if isinstance(error, ValueError) else type(error).__name__
    return "returned"


def range_of_k(student):
    low, high = reaction(student, 6, 1), reaction(student, 6, 7)
    if low == high and low not in ("refused", "returned"):
        return "another exception"
    refusals = [
        r == "refused" for r in (low, high, reaction(student, 6, 2), reaction(student, 6, 6))
    ]
    return None if refusals == [True, True, False, False] else refusals


@probe("kfold_indices")
def k_folds(student):
    return fold_parts(student) or range_of_k(student) or fold_chance(student)


def flaw_in_fits(make_model, X, y, folds):
    fits = fits_of(make_model)
    used = [fit for fit in fits if fit.asked]
    if not used:
        return None
    if not all(set(rows_of(fit.X)) <= set(rows_of(X)) for fit in used):
        return "rows altered"
    if not all(fit.has_labels(X, y) for fit in used):
        return "wrong labels"
    if any(fit.is_refit for fit in fits):
        return "refitted"
    if all(fit.has_rows(X) for fit in used):
        return "fitted on everything"
    if all(any(fit.has_rows(X[test]) for _, test in folds) for fit in used):
        return "fitted on test rows"
    own = [(fit, test) for fit in used for train, test in folds if fit.has_rows(X[train])]
    if len(own) < len(used):
        return "fitted on other rows"
    if len(fits) == 1 and own[0][0].was_asked(np.vstack([X[test] for _, test in folds])):
        return "fitted once"
    if all(fit.was_asked(fit.X) and not fit.was_asked(X[test]) for fit, test in own):
        return "asked about training rows"
    return None


def sample(seed, sizes):
    random = np.random.RandomState(seed)
    tests = np.split(random.permutation(sum(sizes)), np.cumsum(sizes)[:-1])
    folds = [(np.concatenate(tests[:i] + tests[i + 1 :]), test) for i, test in enumerate(tests)]
    y = random.randint(0, 3, sum(sizes))
    return (random.randn(len(y), 2) + y[:, None]).round(3), y, folds


def missing_method(error):
    """Such as the `fit` of `make_model` itself, or a model's `score`."""
    found = re.search(r"'(MakeModel|Model)' object has no attribute '(fit|score)'", str(error))
    if not found:
        raise error
    return found.groups()


@probe("cross_val_scores", [(1, (7, 11, 9)), (2, (13, 6, 7, 9)), (5, (9, 14, 7))])
def scores(student, seed, sizes):
    make_model, data = MakeModel("NearestMean"), sample(seed, sizes)
    try:
        first, again = student.cross_val_scores.each([(make_model, *data)] * 2)
    except AttributeError as error:
        return missing_method(error)
    if np.size(again) > np.size(first):
        return "grows"
    return flaw_in_fits(make_model, *data) or first


@probe("cross_val_scores")
def given_training_rows(student):
    """Only code that is fair on ordinary folds is tried on ones that leave rows out."""
    X, y, folds = sample(0, (5, 6, 7))
    flaws = []
    for given in (folds, [(train[2:], test) for train, test in folds]):
        make_model = MakeModel("NearestMean")
        student.cross_val_scores(make_model, X, y, given)
        flaws.append(flaw_in_fits(make_model, X, y, given))
    return flaws == [None, "fitted on other rows"]


@probe("cross_val_scores")
def takes_strings(student):
    X, y, folds = sample(0, (5, 6, 7))
    student.cross_val_scores(MakeModel("NearestMean"), X, np.array(["a", "bb", "c"])[y], folds)
    return True


NAMES = ("knn", "tree", "bayes", "svm", "forest")
SIZES = (7, 11, 29)
# Each candidate's hits by fold. Every likely summary of them has one winner, so ties play no part.
CONTESTS = [
    [(5, 4, 5), (4, 6, 23), (2, 7, 25), (1, 3, 3), (3, 8, 18)],
    [(6, 2, 1), (3, 3, 23), (4, 5, 17), (2, 6, 18), (5, 7, 12)],
    [(6, 10, 2), (5, 9, 26), (4, 8, 14), (1, 4, 27), (2, 2, 20)],
    [(2, 7, 23), (5, 10, 9), (4, 4, 7), (6, 3, 12), (3, 9, 16)],
    [(1, 2, 28), (5, 4, 23), (2, 3, 6), (3, 5, 20), (6, 9, 11)],
]


@probe("select_model", CONTESTS)
def choice(student, contest):
    candidates, *data = rigged(dict(zip(NAMES, contest, strict=True)), SIZES)
    try:
        chosen = student.select_model(candidates, *data)
    except AttributeError as error:
        return missing_method(error)
    except TypeError as error:
        if "'Model' object is not callable" in str(error):
            return "model called"
        raise
    if isinstance(chosen, MakeModel | Model):
        return "a model"
    if isinstance(chosen, tuple | list | dict):
        return "several things"
    return flaw_in_fits(candidates[NAMES[0]], *data) or chosen


def finds_lead(student, lead):
    plain, better = (200, 200), (200, 200 + lead)
    contests = (rigged({"a": a, "b": b}, (250, 250)) for a, b in ((better, plain), (plain, better)))
    return [student.select_model(*contest) for contest in contests] == ["a", "b"]


@probe("select_model")
def close_contests(student):
    """Ties, and a lead of 0.002. Code that misses a wide lead is not asked."""
    if not finds_lead(student, 50):
        return None
    try:
        student.select_model(*rigged({"a": (1, 2), "b": (1, 2)}, (3, 3)))
    except (TypeError, ValueError):
        return "raises on a tie"
    if student.select_model(*rigged({"a": (0, 0), "b": (0, 0)}, (3, 3))) is None:
        return "no winner at 0"
    return None if finds_lead(student, 1) else "narrow lead missed"
