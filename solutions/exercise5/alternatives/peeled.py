"""Folds peeled off by holdout_split, a reseeded generator, and models that go to waste."""

import numpy as np


def holdout_split(n, n_test, rng):
    own = np.random.default_rng(rng.integers(2**32))
    train, test = [], []
    for row, chance in enumerate(own.random(n)):
        (test if chance * (n - row) < n_test - len(test) else train).append(row)
    return np.array(train), np.array(test)


def kfold_indices(n, k, rng=None):
    if not (k >= 2 and n >= k):
        raise ValueError("need 2 <= k <= n")
    rng = np.random.default_rng(0) if rng is None else rng
    left, tests = np.arange(n), []
    for remaining in range(k, 1, -1):
        keep, take = holdout_split(len(left), len(left) // remaining, rng)
        tests.append(left[take])
        left = left[keep]
    return [(np.delete(np.arange(n), test), test) for test in [*tests, left]]


def cross_val_scores(make_model, X, y, folds):
    models = [make_model() for _ in range(len(folds) + 1)]
    for model, (train, _) in zip(models, folds, strict=False):
        model.fit(X[train[::-1]], y[train[::-1]])
    scores = []
    for model, (train, test) in zip(models, folds, strict=False):
        print("training accuracy", np.mean(model.predict(X[train]) == y[train]))
        scores.append(1 - np.count_nonzero(model.predict(X[test]) != y[test]) / (len(test) + 1e-9))
    return tuple(scores)


def select_model(candidates, X, y, folds):
    ranking = sorted(
        candidates, key=lambda name: np.average(cross_val_scores(candidates[name], X, y, folds))
    )
    candidates[ranking[-1]]().fit(X, y)
    return ranking[-1]
