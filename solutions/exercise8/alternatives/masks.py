"""Picks rows with Boolean masks, which hold each row at most once."""

import numpy as np


def learning_curve(make_model, X, y, folds, sizes):
    def scores(train, test):
        seen, unseen = (np.isin(np.arange(len(y)), rows) for rows in (train, test))
        model = make_model().fit(X[seen], y[seen])
        return [np.mean(model.predict(X[mask]) == y[mask]) for mask in (seen, unseen)]

    both = np.array([[scores(train[:m], test) for train, test in folds] for m in sizes])
    return both[..., 0], both[..., 1]


def mean_and_spread(scores):
    return np.average(scores, axis=1), np.var(scores, axis=1) ** 0.5


def midpoint_and_gap(train_scores, val_scores):
    return np.mean([train_scores[-1], val_scores[-1]]), np.mean(train_scores[-1] - val_scores[-1])


def diagnose(midpoint, gap, target=0.9, max_gap=0.05):
    if gap > max_gap:
        return "both" if midpoint < target else "high variance"
    return "high bias" if midpoint < target else "neither"


def remedies(diagnosis, actions):
    loosening = {"more features", "less regularisation", "richer model"}
    useful = {
        "high bias": loosening,
        "high variance": set(actions) - loosening,
        "both": {"more rows", "bagging"},
    }
    return useful.get(diagnosis, set()).intersection(actions)
