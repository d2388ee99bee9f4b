"""Boolean masks and random keys. Each model predicts every row, and no task calls another."""

import numpy as np


def holdout_split(n, n_test, rng):
    is_test = rng.random(n).argsort() < n_test
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def kfold_indices(n, k, rng=None):
    if k not in range(2, n + 1):
        raise ValueError
    fold_of = k - 1 - np.arange(n) % k
    if rng is not None:
        rng.shuffle(fold_of)
    return tuple((np.where(fold_of != f)[0], np.where(fold_of == f)[0]) for f in range(k))


def _accuracy(make_model, X, y, train, test):
    keep = np.zeros(len(y), bool)
    keep[train] = True
    return (make_model().fit(X[keep], y[keep]).predict(X) == y)[test].mean()


def cross_val_scores(make_model, X, y, folds):
    return np.array([_accuracy(make_model, X, y, *fold) for fold in folds], np.float32)


def select_model(candidates, X, y, folds):
    table = np.array([[_accuracy(m, X, y, *fold) for fold in folds] for m in candidates.values()])
    return np.array(list(candidates))[table.sum(axis=1).argmax()]
