"""A diagonal matrix, an explicit inverse, and the largest ridge and epsilon that are allowed."""

import numpy as np


def gaussian_weights(X_train, x, tau):
    return np.exp(-(np.linalg.norm(X_train - x, axis=1) ** 2) / (2 * tau**2 + 1e-9))


def weighted_least_squares(X, y, w):
    W = np.diag(w)
    return np.linalg.inv(X.T @ W @ X + 1e-8 * np.eye(X.shape[1])) @ X.T @ W @ y


def lwr_predict(X_train, y_train, X_test, tau):
    train = np.c_[np.ones(len(X_train)), X_train]
    test = np.c_[np.ones(len(X_test)), X_test]
    predictions = np.zeros(len(test))
    for i, query in enumerate(test):
        w = gaussian_weights(train, query, tau)
        predictions[i] = query @ weighted_least_squares(train, y_train, w / w.sum())
    return predictions
