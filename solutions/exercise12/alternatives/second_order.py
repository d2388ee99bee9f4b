"""Labels as signs, a sigmoid from tanh, Newton's method, and single-precision results."""

import numpy as np


def sigmoid(z):
    return (0.5 + 0.5 * np.tanh(np.asarray(z) / 2)).astype(np.float32)


def log_loss(X, y, w, b):
    return np.float32(np.logaddexp(0, (1 - 2 * y) * (X @ w + b)).mean())


def log_loss_gradient(X, y, w, b):
    signs = 2 * y - 1
    pulls = signs * (np.tanh(signs * (X @ w + b) / 2) - 1) / 2
    return [np.mean(pulls[:, None] * X, axis=0).astype(np.float32), np.float32(pulls.mean())]


class LogisticClassifier:
    def __init__(self, lam=0.1):
        self.lam = lam

    def fit(self, X, y):
        self.order = sorted(set(y.tolist()))
        signs = np.array([2 * self.order.index(label) - 1 for label in y])
        A = np.c_[X, np.ones(len(X))]
        penalty = np.diag([2.0 * self.lam] * X.shape[1] + [0])
        theta = np.zeros(A.shape[1])
        for _ in range(8):
            t = np.tanh(A @ theta / 2)
            hessian = A.T @ np.diag(1 - t**2) @ A / (4 * len(A)) + penalty
            theta -= np.linalg.pinv(hessian) @ (A.T @ (t - signs) / (2 * len(A)) + penalty @ theta)
        self.w_, self.b_ = theta[:-1].astype(np.float32), np.float32(theta[-1])
        return self

    def predict_proba(self, X):
        return sigmoid(X @ self.w_ + self.b_)

    def predict(self, X):
        return (self.order[int(p > 0.5)] for p in self.predict_proba(X))
