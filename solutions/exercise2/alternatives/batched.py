"""All the queries at once, with lines centred on them. No task calls another."""

import numpy as np


def gaussian_weights(X_train, x, tau):
    squares = np.einsum("ij,ij->i", X_train, X_train) - 2 * X_train @ x + x @ x
    return np.exp(-0.5 * squares / tau**2)


def weighted_least_squares(X, y, w):
    roots = np.sqrt(w)
    theta, *_ = np.linalg.lstsq(X * roots[:, None], y * roots, rcond=None)
    return theta


def lwr_predict(X_train, y_train, X_test, tau):
    offsets = X_train[None] - X_test[:, None]
    w = np.exp(-np.square(offsets / tau).sum(axis=2) / 2)
    design = np.concatenate([np.ones_like(w)[..., None], offsets], axis=2)
    left = np.einsum("mni,mn,mnj->mij", design, w, design)
    right = np.einsum("mni,mn,n->mi", design, w, y_train)
    return np.linalg.solve(left, right[..., None])[:, 0, 0]
