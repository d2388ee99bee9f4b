"""One polarity is tried and flipped if need be; a named tuple; single-precision results."""

from typing import NamedTuple

import numpy as np


class Stump(NamedTuple):
    column: int
    threshold: float
    polarity: int

    def __call__(self, X):
        return np.where(X[:, self.column] > self.threshold, self.polarity, -self.polarity)


def fit_stump(X, y, w):
    best, lowest = None, 2
    for column in reversed(range(X.shape[1])):
        for value in np.unique(X[:, column]):
            stump = Stump(column, np.nextafter(value, -np.inf), 1)
            error = w[stump(X) != y].sum()
            if error > 0.5:
                stump, error = stump._replace(polarity=-1), 1 - error
            if error < lowest - 1e-12:
                best, lowest = stump, error
    return best


def learner_weight(error):
    return np.float32((np.log1p(-error) - np.log(error + 1e-16)) / 2)


def update_weights(w, alpha, y, y_pred):
    new = w.copy()
    new[y != y_pred] *= np.exp(alpha)
    new[y == y_pred] /= np.exp(alpha)
    return (new / new.sum()).astype(np.float32)


class AdaBoost:
    def __init__(self, n_rounds=50):
        self.n_rounds = n_rounds
        self.stumps_, self.alphas_ = [], []

    def fit(self, X, y):
        self.stumps_.clear()
        self.alphas_.clear()
        w = np.full(len(y), 1 / len(y))
        for _ in range(self.n_rounds):
            stump = Stump(*fit_stump(X, y, w))
            error = w[stump(X) != y].sum()
            self.stumps_.append(stump)
            self.alphas_.append(learner_weight(error))
            if error < 1e-10 or error >= 0.5 - 1e-10:
                break
            w = update_weights(w, self.alphas_[-1], y, stump(X))
        return self

    def predict(self, X):
        labels = np.sign(np.dot(self.alphas_, [stump(X) for stump in self.stumps_]))
        labels[labels == 0] = 1
        return labels
