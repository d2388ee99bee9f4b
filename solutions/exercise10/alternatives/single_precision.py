"""`np.matrix`, the largest ridge allowed, a generator, recursion and single-precision results."""

import numpy as np


def empirical_risk(X, y, w, b):
    errors = np.asmatrix(X) * np.asmatrix(w).T + b - np.asmatrix(y).T
    return np.float32((errors.T * errors)[0, 0] / len(y))


def least_squares(X, y):
    A = np.asmatrix(np.insert(X, 0, 1, axis=1))
    theta = ((A.T * A + 1e-8 * np.eye(A.shape[1])).I * A.T * y[:, None]).A1.astype(np.float32)
    return theta[1:], theta[0]


def polynomial_features(x, degree):
    for value in x:
        yield np.cumprod(np.full(degree, value)).astype(np.float32)


def gradient_descent(gradient, start, learning_rate, tolerance=1e-6, max_steps=1000):
    slope = gradient(start)
    if max_steps == 0 or np.allclose(slope, 0, rtol=0, atol=tolerance):
        return start.astype(np.float32)
    onward = start - learning_rate * slope
    return gradient_descent(gradient, onward, learning_rate, tolerance, max_steps - 1)
