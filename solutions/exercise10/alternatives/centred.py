"""An intercept from the means, and a descent that tests the Euclidean norm after stepping."""

import numpy as np


def empirical_risk(X, y, w, b):
    return np.linalg.norm(X.dot(w) + b - y) ** 2 / y.size


def least_squares(X, y):
    w = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean(), rcond=None)[0]
    return w, y.mean() - X.mean(axis=0) @ w


def polynomial_features(x, degree):
    return np.vander(x, degree + 1, increasing=True)[:, 1:]


def gradient_descent(gradient, start, learning_rate, tolerance=1e-6, max_steps=1000):
    theta = start.copy()
    for _ in range(max_steps):
        slope = gradient(theta)
        theta -= learning_rate * slope
        if np.linalg.norm(slope) < tolerance:
            break
    return theta
