"""Copies one unfitted model, and answers with generators and sets."""

import copy

import numpy as np

CURES = {
    "neither": set(),
    "both": {"more rows", "bagging"},
    "high bias": {"more features", "less regularisation", "richer model"},
}
CURES["high variance"] = CURES["both"] | {"fewer features", "more regularisation", "simpler model"}


def learning_curve(make_model, X, y, folds, sizes):
    blank = make_model()

    def scores(train, test):
        model = copy.deepcopy(blank).fit(X[train], y[train])
        return [(model.predict(X[r]) == y[r]).sum() / (len(r) + 1e-9) for r in (train, test)]

    pairs = [[scores(train[:m], test) for train, test in folds] for m in sizes]
    return ([[pair[side] for pair in row] for row in pairs] for side in (0, 1))


def mean_and_spread(scores):
    return zip(*((row.mean(), row.var() ** 0.5) for row in scores), strict=True)


def midpoint_and_gap(train_scores, val_scores):
    yield np.mean([train_scores[-1], val_scores[-1]])
    yield np.mean(train_scores[-1] - val_scores[-1])


def diagnose(midpoint, gap, target=0.9, max_gap=0.05):
    match bool(midpoint < target), bool(gap > max_gap):
        case True, True:
            return "both"
        case True, False:
            return "high bias"
        case False, True:
            return "high variance"
    return "neither"


def remedies(diagnosis, actions):
    return CURES[diagnosis] & set(actions)
