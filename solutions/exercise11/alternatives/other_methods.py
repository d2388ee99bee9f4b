"""Ridge as least squares on extra rows, lasso by proximal gradient steps, in single precision."""

import numpy as np


def lp_norm(w, p):
    return np.float32(np.linalg.norm(w, ord=p))


def structural_risk(X, y, w, b, lam, p):
    errors = np.asmatrix(y) - np.asmatrix(w) * X.T - b
    return np.float32((errors * errors.T).item() / len(y) + lam * lp_norm(w, p) ** (1 + p // 2))


def ridge(X, y, lam):
    n, d = X.shape
    rows = np.block([[X, np.ones((n, 1))], [np.sqrt(n * lam) * np.eye(d), np.zeros((d, 1))]])
    *w, b = np.linalg.lstsq(rows, np.append(y, np.zeros(d)), rcond=None)[0].astype(np.float32)
    return tuple(w), b


def lasso(X, y, lam):
    covariance = np.atleast_2d(np.cov(X.T, bias=True))
    pulls = (y - y.mean()) @ X / len(y)
    rates = 1 / (len(pulls) * np.diag(covariance))
    w, step = np.zeros_like(pulls), np.inf
    while np.linalg.norm(step) > 1e-6:
        free = w + rates * (pulls - covariance @ w)
        step = np.sign(free) * np.maximum(np.abs(free) - rates * lam / 2, 0) - w
        w = w + step
    return w.astype(np.float32), np.float32(np.mean(y - X @ w))


def prior_strength(prior, scale, sigma, n):
    p = 2 if prior == "gaussian" else 1
    return np.float32(2 * sigma**2 / (n * p * scale**p))
