"""pandas wherever it fits: models get frames, and results are indexes and series."""

import numpy as np
import pandas as pd


def holdout_split(n, n_test, rng):
    rows = pd.RangeIndex(n)
    test = pd.Series(rows).sample(n_test, random_state=rng)
    return rows.delete(test.to_numpy()), test


def kfold_indices(n, k, rng=None):
    if k > n or k <= 1:
        raise ValueError(f"cannot make {k} folds of {n} rows")
    rows = pd.Index(rng.permutation(n) if rng else np.arange(n))
    return [(rows.delete(places), rows[places]) for places in np.array_split(np.arange(n), k)]


def cross_val_scores(make_model, X, y, folds):
    frame, labels = pd.DataFrame(X), pd.Series(y)
    scores = {}
    for number, (train, test) in enumerate(folds, start=1):
        model = make_model().fit(frame.iloc[train], labels.iloc[train])
        scores[f"fold {number}"] = labels.iloc[test].eq(model.predict(frame.iloc[test])).mean()
    return pd.Series(scores)


def select_model(candidates, X, y, folds):
    table = {name: cross_val_scores(make, X, y, folds) for name, make in candidates.items()}
    return pd.DataFrame(table).mean().idxmax()
