"""Subgradients of J itself, with the ellipsoid method. It stops as soon as it is near enough."""

import numpy as np


def margin(X, y, w, b):
    length = np.sqrt(np.sum(w**2)) + 1e-9
    return (y * (X.dot(w / length) + b / length)).min()


def hinge_loss(X, y, w, b):
    return np.clip(1 - y * (X.dot(w) + b), 0, None).mean()


class LinearSVM:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        n, size = len(X), X.shape[1] + 1
        rows = np.c_[X, np.ones(n)] * y[:, None]
        point, shape, lowest = np.zeros(size), np.eye(size) * 100.0**2, np.inf
        for _ in range(3000):
            w, b = point[:-1], point[-1]
            value = w @ w / 2 + self.C * n * hinge_loss(X, y, w, b)
            if value < lowest:
                lowest, self.w_, self.b_ = value, w, b
            slope = np.append(w, 0) - self.C * rows[rows @ point < 1].sum(axis=0)
            doubt = np.sqrt(slope @ shape @ slope)
            if doubt < 0.008 * lowest:
                break
            move = shape @ slope / doubt
            point = point - move / (size + 1)
            shape = size**2 / (size**2 - 1) * (shape - 2 / (size + 1) * np.outer(move, move))
        return self

    def predict(self, X):
        return 2.0 * (X.dot(self.w_) + self.b_ >= 0) - 1


def support_vectors(X, y, w, b, tol=1e-3):
    return np.where(1 - y * (X.dot(w) + b) >= -tol)[0][::-1]


def lazy_scores(X_support, y_support, alphas, b, X, gamma=None):
    if gamma is None:
        return X.dot(X_support.T.dot(alphas * y_support)) + b
    squares = (X**2).sum(1)[:, None] + (X_support**2).sum(1) - 2 * X.dot(X_support.T)
    return np.exp(-gamma * squares).dot(alphas * y_support) + b
