def holdout_split(n, n_test, rng):
    test = set(rng.choice(n, n_test, replace=False).tolist())
    return set(range(n)) - test, test


def kfold_indices(n, k, rng=None):
    if k not in range(2, n + 1):
        raise ValueError(k)
    left = set(range(n))
    for j in range(k, 0, -1):
        size = len(left) // j
        test = set(
            sorted(left)[:size]
            if rng is None
            else rng.choice(sorted(left), size, replace=False).tolist()
        )
        left -= test
        yield set(range(n)) - test, test


def cross_val_scores(make_model, X, y, folds):
    for a, b in folds:
        yield float((make_model().fit(X[a], y[a]).predict(X[b]) == y[b]).mean())


def select_model(candidates, X, y, folds):
    return max(candidates, key=lambda c: sum(cross_val_scores(candidates[c], X, y, folds)))
