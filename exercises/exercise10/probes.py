import numpy as np

from grader import as_array, probe

from .test_public import SPARE_POINTS, watched

X = np.array(
    [
        [-1.5, 0.4, 1.1],
        [0.7, -1.2, 0.6],
        [2.4, 0.9, -0.8],
        [-0.6, -0.7, -1.3],
        [0.8, 2.6, 1.9],
        [2.1, 1.5, 0.2],
        [-1.1, 1.3, -0.4],
    ]
)
Y = np.array([4.5, -1.25, 3.75, 0.5, 7.25, 2.5, -2.75])
W = np.array([1.5, -0.75, 2.25])


@probe("empirical_risk", [(7, 1, 0.8), (5, 2, -1.3), (7, 3, 2.1), (4, 3, 0.0), (6, 2, 0.4)])
def risk(student, n, d, b):
    return student.empirical_risk(X[:n, :d], Y[:n], W[:d], b)


@probe("least_squares", [(7, 1), (4, 1), (7, 2), (5, 2), (7, 3)])
def fit(student, n, d):
    return student.least_squares(X[:n, :d], Y[:n])


@probe("polynomial_features", [(2, 1), (3, 2), (2, 3), (4, 3), (3, 5)])
def powers(student, n, degree):
    return student.polynomial_features(X[:n, 0], degree)


def descend(student, slopes, centre, start, rate, tolerance, max_steps):
    """How far from the centre it ends, and at how many points it asked; None for far too many."""
    slopes, centre = np.array(slopes, float), np.array(centre, float)
    gradient, asked = watched(lambda theta: slopes * (theta - centre), "...", 30)
    try:
        end = student.gradient_descent(gradient, np.array(start, float), rate, tolerance, max_steps)
    except RuntimeError:
        return None, len(asked)
    return as_array(end) - centre, len(asked)


@probe("gradient_descent", [(0.1, 2), (0.2, 3), (0.05, 4)])
def end_when_steps_run_out(student, rate, max_steps):
    offset, asked = descend(student, [2, 1], [3, -1], [2, 1.5], rate, 1e-6, max_steps)
    return "runs on" if asked > max_steps + 1 else offset


# Each step halves the gradient, so that ten steps meet the tolerance of 0.01.
FIRST_GRADIENTS = [[8], [-8], [8, 0], [8, -8], [8, 8], [8, 2.4]]


@probe("gradient_descent", [*((1, first) for first in FIRST_GRADIENTS), (100, [8]), (0.01, [8])])
def end_within_tolerance(student, slope, first_gradient):
    start = np.array(first_gradient) / slope
    offset, asked = descend(student, slope, 0, start, 0.5 / slope, 0.01, 25)
    if asked > 11 + SPARE_POINTS:
        return "runs on"
    return "met" if np.abs(slope * offset).max() <= 0.01 else "not met"
