import numpy as np

AGREEMENT = 1e-5
MOST_STEPS = 10_000


def margin(X, y, w, b):
    return float(np.min(y * (X @ w + b)) / np.linalg.norm(w))


def hinge_loss(X, y, w, b):
    X, y, w = np.asarray(X), np.asarray(y), np.asarray(w)
    return float(np.mean(np.maximum(0, 1 - y * (X @ w + b))))


def solve(X, y, C, most_steps=MOST_STEPS):
    """The best `w` and `b`, by sequential minimal optimisation."""
    lower, upper = np.minimum(0, C * y), np.maximum(0, C * y)
    betas = np.zeros(len(y))
    for _ in range(most_steps):
        w = betas @ X
        wanted = y - X @ w
        i = np.where(betas < upper, wanted, -np.inf).argmax()
        j = np.where(betas > lower, wanted, np.inf).argmin()
        gap, apart = wanted[i] - wanted[j], X[i] - X[j]
        if gap < AGREEMENT:
            break
        step = min(gap / (apart @ apart), upper[i] - betas[i], betas[j] - lower[j])
        betas[i] += step
        betas[j] -= step
    return w, float(wanted[i] + wanted[j]) / 2


class LinearSVM:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        self.w_, self.b_ = solve(X, y, self.C)
        return self

    def predict(self, X):
        return np.where(X @ self.w_ + self.b_ > 0, 1, -1)


def support_vectors(X, y, w, b, tol=0.001):
    return np.flatnonzero(y * (X @ w + b) <= 1 + tol)


def squared_distances(A, B):
    return np.sum((A[:, None] - B) ** 2, axis=2)


def kernel(A, B, gamma):
    return A @ B.T if gamma is None else np.exp(-gamma * squared_distances(A, B))


def lazy_scores(X_support, y_support, alphas, b, X, gamma=None):
    return kernel(X, X_support, gamma) @ (alphas * y_support) + b
