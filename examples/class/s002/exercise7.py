import numpy as np


def stump_predict(X, j, t, s):
    return np.where(X[:, j] > t, s, -s)


def fit_stump(X, y, w):
    best, low = None, np.inf
    for j in range(X.shape[1]):
        v = np.unique(X[:, j])
        for t in (v[:-1] + v[1:]) / 2:
            for s in (1, -1):
                err = np.mean(stump_predict(X, j, t, s) != y)
                if err < low:
                    best, low = (j, t, s), err
    return best


def learner_weight(error):
    error = max(error, 1e-10)
    return 0.5 * np.log((1 - error) / error)


def update_weights(w, alpha, y, y_pred):
    new = w * np.exp(-alpha * y * y_pred)
    return new / new.sum()


class AdaBoost:
    def __init__(self, n_rounds=50):
        self.n_rounds = n_rounds

    def fit(self, X, y):
        self.stumps_, self.alphas_ = [], []
        w = np.full(len(y), 1 / len(y))
        for _ in range(self.n_rounds):
            stump = fit_stump(X, y, w)
            pred = stump_predict(X, *stump)
            err = w[pred != y].sum()
            alpha = learner_weight(err)
            self.stumps_.append(stump)
            self.alphas_.append(alpha)
            w = update_weights(w, alpha, y, pred)
        return self

    def predict(self, X):
        vote = np.zeros(len(X))
        for a, stump in zip(self.alphas_, self.stumps_, strict=False):
            vote += a * stump_predict(X, *stump)
        return np.where(vote >= 0, 1, -1)
