import numpy as np


def fit_stump(X, y, w):
    found = []
    for j in range(X.shape[1]):
        order = np.argsort(X[:, j])
        xs = X[order, j]
        edge = (w * y).sum() - 2 * np.cumsum((w * y)[order])
        for i in np.flatnonzero(xs[1:] > xs[:-1]):
            found.append((abs(edge[i]), j, xs[i], 1 if edge[i] > 0 else -1))
    return max(found)[1:]


def learner_weight(error):
    return 0.5 * np.log((1 - error + 1e-9) / (error + 1e-9))


def update_weights(w, alpha, y, y_pred):
    new = w * np.exp(2 * alpha * (y != y_pred))
    return new / np.sum(new)


class AdaBoost:
    def __init__(self, n_rounds=50):
        self.n_rounds = n_rounds

    def fit(self, X, y):
        stumps, self.alphas_ = [], np.zeros(self.n_rounds)
        w = np.ones(len(X)) / len(X)
        for r in range(self.n_rounds):
            j, t, s = fit_stump(X, y, w)
            h = s * (2 * (X[:, j] > t) - 1)
            self.alphas_[r] = learner_weight(w @ (h != y))
            stumps.append((j, t, s))
            w = update_weights(w, self.alphas_[r], y, h)
        self.stumps_ = tuple(stumps)
        return self

    def predict(self, X):
        H = np.array([s * (2 * (X[:, j] > t) - 1) for j, t, s in self.stumps_])
        return np.copysign(1.0, self.alphas_ @ H)
