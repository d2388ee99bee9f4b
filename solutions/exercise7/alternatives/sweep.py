"""One pass over each sorted column; the update in closed form; stumps in an object array."""

import itertools
import math

import numpy as np


def fit_stump(X, y, w):
    options = []
    for column in range(X.shape[1]):
        error = sum(weight for weight, label in zip(w, y, strict=True) if label < 0)
        rows = sorted(zip(X[:, column], y, w, strict=True))
        options.append((error, column, rows[0][0] - 1, 1))
        for value, group in itertools.groupby(rows, key=lambda row: row[0]):
            error += sum(label * weight for _, label, weight in group)
            options += [(error, column, value, 1), (1 - error, column, value, -1)]
    return min(options)[1:]


def learner_weight(error):
    error = max(error, 1e-10)
    return 0.5 * (math.log(1 - error) - math.log(error))


def update_weights(w, alpha, y, y_pred):
    new = w * (1 - math.tanh(alpha) * y * y_pred)
    return new / math.fsum(new)


class AdaBoost:
    def __init__(self, n_rounds=50):
        self.n_rounds = n_rounds

    def fit(self, X, y):
        stumps, alphas = [], []
        w = np.repeat(1 / len(y), len(y))
        for _ in range(self.n_rounds):
            column, cut, polarity = fit_stump(X, y, w=w)
            y_pred = np.where(X[:, column] > cut, polarity, -polarity)
            error = (1 - w @ (y * y_pred)) / 2
            if math.isclose(error, 0.5):
                break
            stumps.append((column, cut, polarity))
            alphas.append(learner_weight(error=error))
            w = update_weights(w, alphas[-1], y, y_pred)
        self.stumps_, self.alphas_ = np.array(stumps, object), np.array(alphas)
        return self

    def predict(self, X):
        votes = np.zeros(len(X))
        for (column, cut, polarity), alpha in zip(self.stumps_, self.alphas_, strict=True):
            votes += np.where(X[:, column] > cut, alpha, -alpha) * polarity
        return np.where(votes < 0, -1, 1)
