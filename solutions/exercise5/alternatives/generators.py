"""Generators and sets, spawned streams, and copies of one model that is never fitted."""

import copy
import random
from statistics import fmean


class BadFolds(ValueError):
    pass


def holdout_split(n, n_test, rng):
    (child,) = rng.spawn(1)
    test = set(child.choice(n, n_test, replace=False).tolist())
    yield set(range(n)) - test
    yield test


def kfold_indices(n, k, rng=None):
    if not 1 < k <= n:
        raise BadFolds(k)
    rows = list(range(n))
    random.Random(7 if rng is None else int(rng.integers(2**62))).shuffle(rows)
    for fold in reversed(range(k)):
        test = set(rows[n * fold // k : n * (fold + 1) // k])
        yield (row for row in range(n) if row not in test), test


def cross_val_scores(make_model, X, y, folds):
    blank = make_model()
    for train, test in folds:
        fitted = copy.deepcopy(copy.deepcopy(blank).fit(X[train], y[train]))
        yield fmean(a == b for a, b in zip(fitted.predict(X[test]), y[test], strict=True))


def select_model(candidates, X, y, folds):
    candidates = copy.deepcopy(candidates)
    return max((fmean(cross_val_scores(m, X, y, folds)), name) for name, m in candidates.items())[1]
