import numpy as np

from . import reference


def lasso_minimum(X, y, lam):
    """The best `[*w, b]`, the mean squared error's expansion there, and the weights surely 0."""
    best = np.append(*reference.lasso(X, y, lam)).round(9)
    design = np.column_stack([X, np.ones(len(X))])
    slope = 2 * design.T @ (design @ best - y) / len(y)
    return best, slope, design.T @ design / len(y), np.abs(slope[:-1]) < 0.9 * lam - 1e-3
