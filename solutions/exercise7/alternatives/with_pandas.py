"""Weights summed by value in pandas; Series as results."""

import numpy as np
import pandas as pd


def fit_stump(X, y, w):
    signed = pd.Series(np.asarray(w) * y)
    best = (-1, None)
    for column in range(X.shape[1]):
        by_value = signed.groupby(X[:, column]).sum()
        edges = np.sum(by_value.to_numpy()) - 2 * by_value.to_numpy().cumsum()
        k = np.abs(edges).argmax()
        if abs(edges[k]) > best[0]:
            best = (abs(edges[k]), (column, by_value.index[k], -1 if edges[k] < 0 else 1))
    return best[1]


def learner_weight(error):
    return np.arctanh(1 - 2 * np.clip(error, 1e-12, 1 - 1e-12))


def update_weights(w, alpha, y, y_pred):
    new = np.asarray(w) * np.where(y == y_pred, 1, np.exp(2 * alpha))
    return pd.Series(new / new.sum())


class AdaBoost:
    def __init__(self, n_rounds=50):
        self.n_rounds = n_rounds

    def fit(self, X, y):
        rounds, w = [], np.full(len(y), 1 / len(y))
        for _ in range(self.n_rounds):
            column, cut, polarity = stump = fit_stump(X, y, w)
            guess = np.where(X[:, column] <= cut, -polarity, polarity)
            rounds.append((stump, learner_weight(w @ (guess != y))))
            w = np.asarray(update_weights(w, rounds[-1][1], y, guess))
        history = pd.DataFrame(rounds, columns=["stump", "alpha"])
        self.stumps_, self.alphas_ = history["stump"], history["alpha"]
        return self

    def predict(self, X):
        votes = 0
        for (column, cut, polarity), alpha in zip(self.stumps_, self.alphas_, strict=True):
            votes = votes + alpha * np.where(X[:, column] <= cut, -polarity, polarity)
        return pd.Series(votes > 0).map({True: 1, False: -1})
