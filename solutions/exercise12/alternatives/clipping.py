"""The plain sigmoid, which warns, the widest clipping allowed, and a fixed number of steps."""

import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def log_loss(X, y, w, b):
    p = np.clip(sigmoid(X @ w + b), 1e-7, 1 - 1e-7)
    return -(y @ np.log(p) + (1 - y) @ np.log(1 - p)) / len(y)


def log_loss_gradient(X, y, w, b):
    errors = np.clip(sigmoid(X @ w + b), 1e-7, 1 - 1e-7) - y
    return X.T @ errors / len(y), errors.mean()


class LogisticClassifier:
    def __init__(self, lam=0.1):
        self.lam = lam

    def fit(self, X, y):
        self.labels = np.unique(y)
        A = np.hstack([np.ones((len(X), 1)), X])
        rate = 4 / (8 * self.lam + (A**2).sum(axis=1).mean())
        prices = np.array([0] + [2 * self.lam] * X.shape[1])
        theta, targets = np.zeros(A.shape[1]), y == self.labels[-1]
        for _ in range(500):
            theta -= rate * (A.T @ (sigmoid(A @ theta) - targets) / len(y) + prices * theta)
        self.b_, self.w_ = theta[0], theta[1:]
        return self

    def predict_proba(self, X):
        return sigmoid(X @ self.w_ + self.b_)

    def predict(self, X):
        return np.where(self.predict_proba(X) >= 0.5, self.labels[1], self.labels[0])
