"""Every stump at once, with a threshold of minus infinity; epsilons; never stops early."""

import numpy as np


def fit_stump(X, y, w):
    cuts = np.vstack([np.full(X.shape[1], -np.inf), X])
    edges = np.einsum("tij,i->tj", np.where(cuts[:, None] < X, 1, -1), w * y)
    row, column = np.unravel_index(np.abs(edges).argmax(), edges.shape)
    return column, cuts[row, column], 1.0 if edges[row, column] >= 0 else -1.0


def learner_weight(error):
    return 0.5 * np.log((1 - error + 1e-9) / (error + 1e-9))


def update_weights(w, alpha, y, y_pred):
    new = w * np.exp(-alpha * y * y_pred)
    return new / (new.sum() + 1e-9)


class AdaBoost:
    def __init__(self, n_rounds=50):
        self.n_rounds = n_rounds
        self.stumps_ = self.alphas_ = None

    def fit(self, X, y):
        self.stumps_, self.alphas_ = [], np.zeros(self.n_rounds)
        w = np.ones(len(y)) / len(y)
        for t in range(self.n_rounds):
            column, cut, polarity = fit_stump(X, y, w)
            guess = polarity * (2 * (X[:, column] > cut) - 1)
            self.stumps_.append((column, cut, polarity))
            self.alphas_[t] = learner_weight(np.average(guess != y, weights=w))
            w = update_weights(w, self.alphas_[t], y, guess)
        return self

    def predict(self, X):
        columns, cuts, polarities = map(np.array, zip(*self.stumps_, strict=True))
        votes = np.where(X[:, columns] > cuts, polarities, -polarities) @ self.alphas_
        return np.copysign(1, votes)
