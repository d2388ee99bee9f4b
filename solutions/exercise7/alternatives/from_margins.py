"""Weights come from the margins of the vote so far; no task calls another."""

import numpy as np


def candidates(X):
    for column, values in enumerate(X.T):
        distinct = np.unique(values)
        for cut in distinct[:-1] + np.diff(distinct) / 4:
            yield column, cut, -1
            yield column, cut, 1


def ballots(X, column, cut, polarity):
    return polarity * (-1) ** (X[:, column] <= cut)


def fit_stump(X, y, w):
    return max(candidates(X), key=lambda stump: np.dot(w * y, ballots(X, *stump)))


def learner_weight(error):
    return float(np.log(np.sqrt(1 / error - 1))) if error else 1e6


def update_weights(w, alpha, y, y_pred):
    with np.errstate(divide="ignore"):
        logs = np.log(w) - alpha * y * y_pred
    return tuple(np.exp(logs - np.logaddexp.reduce(logs)))


class AdaBoost:
    def __init__(self, n_rounds=50):
        self.rounds = n_rounds

    @property
    def stumps_(self):
        return tuple(stump for stump, _ in self.history)

    @property
    def alphas_(self):
        return tuple(alpha for _, alpha in self.history)

    def fit(self, X, y):
        self.history, margins = [], np.zeros(len(y))
        for _ in range(self.rounds):
            w = np.exp(margins.min() - margins)
            stump = min(candidates(X), key=lambda s: w[ballots(X, *s) != y].sum())
            right = ballots(X, *stump) == y
            alpha = 1e6 if right.all() else np.log(w[right].sum() / w[~right].sum()) / 2
            self.history.append((stump, alpha))
            margins += np.where(right, alpha, -alpha)
        return self

    def predict(self, X):
        votes = sum(alpha * ballots(X, *stump) for stump, alpha in self.history)
        return (1 if vote > 0 else -1 for vote in votes)
