"""pandas results. Lasso starts from ridge, and stops when the structural risk stops falling."""

import numpy as np
import pandas as pd


def lp_norm(w, p):
    sizes = pd.Series(w).abs()
    return sizes.gt(0).sum() if p == 0 else sizes.pow(p).sum() ** (1 / p)


def structural_risk(X, y, w, b, lam, p):
    size = np.linalg.norm(w, p)
    return np.var(y - X @ w) + (np.mean(y - X @ w) - b) ** 2 + lam * size ** (2 if p == 2 else 1)


def ridge(X, y, lam):
    table = pd.DataFrame(X)
    U, s, Vt = np.linalg.svd(table - table.mean(), full_matrices=False)
    w = pd.Series(Vt.T @ (s / (s**2 + len(y) * lam) * (U.T @ (y - y.mean()))))
    return [w, y.mean() - table.mean().dot(w)]


def lasso(X, y, lam):
    w, risk = np.array(ridge(X, y, lam)[0]), np.inf
    centred = X - X.mean(axis=0)
    while True:
        for j in reversed(range(len(w))):
            size = centred[:, j].var()
            free = w[j] + np.mean(centred[:, j] * (y - centred @ w)) / size
            w[j] = free - np.clip(free, -lam / 2 / size, lam / 2 / size)
        b = np.mean(y - X @ w)
        before, risk = risk, structural_risk(X, y, w, b, lam, 1)
        if before - risk < 1e-9:
            return pd.Series(w), b


def prior_strength(prior, scale, sigma, n):
    return pd.Series({"gaussian": scale**-2, "laplace": 2 / scale})[prior] * sigma**2 / n
