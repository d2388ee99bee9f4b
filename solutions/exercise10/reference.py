import numpy as np


def empirical_risk(X, y, w, b):
    return float(np.mean((y - np.asarray(X) @ w - b) ** 2))


def least_squares(X, y):
    design = np.column_stack([X, np.ones(len(X))])
    theta = np.linalg.solve(design.T @ design, design.T @ y)
    return theta[:-1], float(theta[-1])


def polynomial_features(x, degree):
    return np.asarray(x)[:, None] ** np.arange(1, degree + 1)


def gradient_descent(gradient, start, learning_rate, tolerance=1e-6, max_steps=1000):
    theta = np.array(start, float)
    for _ in range(max_steps):
        slope = gradient(theta)
        if np.max(np.abs(slope)) <= tolerance:
            break
        theta = theta - learning_rate * slope
    return theta
