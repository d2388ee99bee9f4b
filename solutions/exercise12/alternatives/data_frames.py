"""pandas results, an epsilon in the logarithm, and steps that are halved until they go downhill."""

import numpy as np
import pandas as pd


def sigmoid(z):
    small = np.exp(-np.abs(z))
    return np.where(z >= 0, 1, small) / (1 + small + 1e-9)


def log_loss(X, y, w, b):
    p = sigmoid(X @ w + b)
    return -np.log(np.where(y == 1, p, 1 - p) + 1e-9).mean()


def log_loss_gradient(X, y, w, b):
    errors = sigmoid(X @ w + b) - y
    return pd.Series(errors @ X / len(X)), errors.mean()


class LogisticClassifier:
    def __init__(self, lam=0.1):
        self.lam = lam

    def fit(self, X, y):
        codes, self.names = pd.factorize(y, sort=True)

        def objective(w, b):
            return log_loss(X, codes, w, b) + self.lam * w @ w

        w, b, rate = np.full(X.shape[1], 0.01), -0.01, 4
        for _ in range(500):
            dw, db = log_loss_gradient(X, codes, w, b)
            dw = np.asarray(dw) + 2 * self.lam * w
            steepness = dw @ dw + db**2
            if steepness < 1e-8:
                break
            while objective(w - rate * dw, b - rate * db) > objective(w, b) - rate * steepness / 4:
                rate /= 2
            w, b = w - rate * dw, b - rate * db
        self.w_, self.b_ = pd.Series(w), b
        return self

    def predict_proba(self, X):
        return pd.Series(sigmoid(X @ self.w_.to_numpy() + self.b_))

    def predict(self, X):
        return self.predict_proba(X).gt(0.5).map({False: self.names[0], True: self.names[1]})
