"""Sorts the chosen rows, predicts every row once, and returns single-precision arrays."""

import numpy as np


def learning_curve(make_model, X, y, folds, sizes):
    scores = np.zeros((len(folds), len(sizes), 2), np.float32)
    for fold, step in np.ndindex(scores.shape[:2]):
        chosen = np.sort(folds[fold][0][: sizes[step]])
        wrong = make_model().fit(X[chosen], y[chosen]).predict(X) != y
        scores[fold, step] = 1 - wrong[chosen].mean(), 1 - wrong[folds[fold][1]].mean()
    return scores.T


def mean_and_spread(scores):
    centre = scores.sum(axis=1, keepdims=True) / scores.shape[1]
    return np.array([centre.ravel(), np.sqrt(((scores - centre) ** 2).mean(axis=1))], np.float32)


def midpoint_and_gap(train_scores, val_scores):
    return np.array([(train_scores + val_scores) / 2, train_scores - val_scores])[:, -1].mean(1)


def diagnose(midpoint, gap, target=0.9, max_gap=0.05):
    names = np.array([["both", "high bias"], ["high variance", "neither"]])
    return names[int(midpoint >= target), int(gap <= max_gap)]


def remedies(diagnosis, actions):
    offered = np.array(actions, str)
    loosens = np.isin(offered, ["richer model", "more features", "less regularisation"])
    masks = {
        "high bias": loosens,
        "high variance": ~loosens,
        "both": np.isin(offered, ["bagging", "more rows"]),
        "neither": loosens & False,
    }
    return offered[masks[diagnosis]]
