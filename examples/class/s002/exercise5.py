import numpy as np


def holdout_split(n, n_test, rng):
    order = rng.permutation(n)
    return order[:n_test], order[n_test:]


def kfold_indices(n, k, rng=None):
    if not 2 <= k <= n:
        raise ValueError("bad k")
    order = np.arange(n) if rng is None else rng.permutation(n)
    parts = np.array_split(order, k)
    return [(np.setdiff1d(order, test), test) for test in parts]


def cross_val_scores(make_model, X, y, folds):
    scores = []
    for train, test in folds:
        model = make_model()
        model.fit(X[train], y[train])
        scores.append(np.mean(model.predict(X[test]) == y[test]))
    return np.array(scores)


def select_model(candidates, X, y, folds):
    means = {
        name: np.mean(cross_val_scores(make, X, y, folds)) for name, make in candidates.items()
    }
    return max(means, key=means.get)
