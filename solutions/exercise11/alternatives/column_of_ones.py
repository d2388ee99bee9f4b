"""Nothing is centred: the intercept is one more coordinate. The largest epsilons allowed."""

import numpy as np


def lp_norm(w, p):
    return (np.abs(w) > 1e-9).sum() if p == 0 else np.linalg.norm(w, p)


def structural_risk(X, y, w, b, lam, p):
    penalty = [np.sum(w != 0), np.abs(w).sum(), w @ w][p]
    return np.square(X @ w + b - y).mean() + lam * penalty


def ridge(X, y, lam):
    A = np.c_[np.ones(len(X)), X]
    prices = np.diag([0] + [len(X) * lam] * X.shape[1]) + 1e-8 * np.eye(A.shape[1])
    theta = np.linalg.inv(A.T @ A + prices) @ A.T @ y
    return theta[1:], theta[0]


def lasso(X, y, lam):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(100):
        b = np.mean(y - X @ w)
        for j, c in enumerate(X.T):
            w[j] = 0
            z = c @ (y - b - X @ w)
            w[j] = np.sign(z) * max(abs(z) - len(y) * lam / 2, 0) / (c @ c + 1e-9)
    return w, b


def prior_strength(prior, scale, sigma, n):
    return sigma**2 / (n * {"gaussian": scale**2, "laplace": scale / 2}[prior] + 1e-9)
