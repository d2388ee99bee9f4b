"""Newton's method on a hinge whose corner is rounded off less and less; float32 results."""

import numpy as np


def signed_scores(X, y, w, b):
    return np.einsum("i,ij,j->i", y, X, w) + y * b


def margin(X, y, w, b):
    return np.float32(np.sort(signed_scores(X, y, w, b))[0] / np.hypot.reduce(np.abs(w)))


def hinge_loss(X, y, w, b):
    shortfalls = 1 - signed_scores(X, y, w, b)
    return np.float32(np.mean(shortfalls + np.abs(shortfalls)) / 2)


class LinearSVM:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        rows = np.c_[np.ones(len(X)), X] * y[:, None]
        penalty = np.diag([1e-8] + [1.0] * X.shape[1])
        theta = np.zeros(len(penalty))
        steps = 0.5 ** np.arange(40)
        for blur in 0.1 ** np.arange(7):
            for _ in range(12):
                short = 1 - rows @ theta
                root = np.hypot(short, blur)
                slope = penalty @ theta - self.C * (1 + short / root) / 2 @ rows
                bend = penalty + self.C * rows.T * (blur**2 / root**3 / 2) @ rows
                trials = theta - np.outer(steps, np.linalg.solve(bend, slope))
                short = 1 - trials @ rows.T
                losses = (short + np.hypot(short, blur)).sum(axis=1)
                theta = trials[np.argmin((trials[:, 1:] ** 2).sum(axis=1) + self.C * losses)]
                if np.abs(slope).max() < 1e-4 * self.C:
                    break
        self.b_, self.w_ = theta[0], theta[1:]
        return self

    def predict(self, X):
        return tuple(-1 if score < 0 else 1 for score in X @ self.w_ + self.b_)


def support_vectors(X, y, w, b, tol=0.001):
    return np.arange(len(y))[~(signed_scores(X, y, w, b) > 1 + tol)]


def lazy_scores(X_support, y_support, alphas, b, X, gamma=None):
    scores = np.full(len(X), float(b))
    for vector, beta in zip(X_support, alphas * y_support, strict=True):
        distances = np.linalg.norm(X - vector, axis=1)
        scores += beta * (np.exp(-gamma * distances**2) if gamma else X @ vector)
    return scores.astype(np.float32)
