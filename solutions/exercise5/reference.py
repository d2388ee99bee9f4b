import numpy as np


def holdout_split(n, n_test, rng):
    order = rng.permutation(n)
    return order[n_test:], order[:n_test]


def kfold_indices(n, k, rng=None):
    if not 2 <= k <= n:
        raise ValueError(f"k must be from 2 to {n}, not {k}")
    order = np.arange(n) if rng is None else rng.permutation(n)
    fold_of_place = np.arange(n) * k // n
    return [(order[fold_of_place != fold], order[fold_of_place == fold]) for fold in range(k)]


def cross_val_scores(make_model, X, y, folds):
    X, y = np.asarray(X), np.asarray(y)
    scores = []
    for train, test in folds:
        model = make_model().fit(X[train], y[train])
        scores.append(np.mean(model.predict(X[test]) == y[test]))
    return np.array(scores)


def select_model(candidates, X, y, folds):
    return max(candidates, key=lambda name: cross_val_scores(candidates[name], X, y, folds).mean())
