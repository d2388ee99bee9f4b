"""Series for results. The fit works on alphas and a Gram matrix, and tries every intercept."""

import numpy as np
import pandas as pd


def products(X, y, w, b):
    return pd.Series(X @ w + b) * y


def margin(X, y, w, b):
    return products(X, y, w, b).min() / np.linalg.norm(w)


def hinge_loss(X, y, w, b):
    return np.maximum(1 - y * (X @ w + b), 0).sum() / len(y)


class LinearSVM:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        gram, alphas = X @ X.T, np.zeros(len(y))
        squares = np.add.outer(np.diag(gram), np.diag(gram)) - 2 * gram + 1e-9
        for _ in range(5000):
            r = y - gram @ (alphas * y)
            rise = np.where(y > 0, self.C - alphas, alphas)
            steps = np.clip(np.subtract.outer(r, r) / squares, 0, None)
            steps = np.minimum(steps, np.minimum.outer(rise, self.C - rise))
            gains = steps * (np.subtract.outer(r, r) - steps * squares / 2)
            i, j = np.unravel_index(gains.argmax(), gains.shape)
            if gains[i, j] < 1e-12:
                break
            alphas[i] += y[i] * steps[i, j]
            alphas[j] -= y[j] * steps[i, j]
        w = (alphas * y) @ X
        self.w_, self.b_ = pd.Series(w), min(r, key=lambda b: hinge_loss(X, y, w, b))
        return self

    def predict(self, X):
        return pd.Series(X @ self.w_.to_numpy() + self.b_ > 0).map({True: 1, False: -1})


def support_vectors(X, y, w, b, tol=0.001):
    values = products(X, y, w, b)
    return values[values <= 1 + tol].index


def lazy_scores(X_support, y_support, alphas, b, X, gamma=None):
    def likeness(u, v):
        return u @ v if gamma is None else np.exp(-gamma * (u - v) @ (u - v))

    frame = pd.DataFrame([[likeness(u, v) for u in X_support] for v in X])
    return frame.dot(alphas * y_support) + b
