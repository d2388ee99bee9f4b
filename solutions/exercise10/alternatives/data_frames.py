"""pandas throughout, with weights from the covariance matrix."""

import numpy as np
import pandas as pd


def empirical_risk(X, y, w, b):
    return pd.DataFrame(X).dot(w).add(b).sub(y).pow(2).mean()


def least_squares(X, y):
    table = pd.DataFrame(X).assign(target=y)
    covariance, means = table.cov().to_numpy(), table.mean().to_numpy()
    w = pd.Series(np.linalg.pinv(covariance[:-1, :-1]) @ covariance[:-1, -1])
    return w, means[-1] - w.dot(means[:-1])


def polynomial_features(x, degree):
    return pd.DataFrame({f"x^{power}": x**power for power in range(1, degree + 1)})


def gradient_descent(gradient, start, learning_rate, tolerance=1e-6, max_steps=1000):
    path = [pd.Series(start)]
    while len(path) <= max_steps:
        slope = pd.Series(gradient(path[-1]))
        if slope.abs().le(tolerance).all():
            break
        path.append(path[-1] - slope * learning_rate)
    return path[-1]
