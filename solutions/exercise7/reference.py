import math

import numpy as np

SMALLEST_ERROR = 1e-10


def stump_predict(X, stump):
    column, threshold, polarity = stump
    return np.where(X[:, column] > threshold, polarity, -polarity)


def fit_stump(X, y, w):
    X, y, w = np.asarray(X), np.asarray(y), np.asarray(w)
    order = np.argsort(X, axis=0)
    values = np.sort(X, axis=0)
    # With polarity +1 and no row on the left, the -1s are wrong. Each row that moves left then
    # adds its weight to the error if it is a +1, and takes it away if it is a -1.
    rising = w[y == -1].sum() + np.cumsum((w * y)[order], axis=0)[:-1]
    errors = np.where(values[:-1] < values[1:], [rising, w.sum() - rising], np.inf)
    flipped, row, column = np.unravel_index(errors.argmin(), errors.shape)
    threshold = (values[row, column] + values[row + 1, column]) / 2
    return int(column), float(threshold), -1 if flipped else 1


def learner_weight(error):
    return 0.5 * math.log(max(1 - error, SMALLEST_ERROR) / max(error, SMALLEST_ERROR))


def update_weights(w, alpha, y, y_pred):
    grown = np.asarray(w) * np.exp(-alpha * np.asarray(y) * np.asarray(y_pred))
    return grown / grown.sum()


class AdaBoost:
    def __init__(self, n_rounds=50):
        self.n_rounds = n_rounds

    def fit(self, X, y):
        self.stumps_, self.alphas_ = [], []
        w = np.full(len(y), 1 / len(y))
        for _ in range(self.n_rounds):
            stump = fit_stump(X, y, w)
            y_pred = stump_predict(X, stump)
            alpha = learner_weight(w[y_pred != y].sum())
            w = update_weights(w, alpha, y, y_pred)
            self.stumps_.append(stump)
            self.alphas_.append(alpha)
        return self

    def predict(self, X):
        votes = np.zeros(len(X))
        for stump, alpha in zip(self.stumps_, self.alphas_, strict=True):
            votes += alpha * stump_predict(X, stump)
        return np.where(votes > 0, 1, -1)
