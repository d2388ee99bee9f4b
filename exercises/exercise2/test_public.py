from itertools import product

import numpy as np

from grader import agree, points

# Wide enough for a ridge of 1e-8, which matters more on a few nearby rows far from the origin.
FIT = {"rtol": 1e-5, "atol": 1e-5}
LOCAL_FIT = {"rtol": 1e-4, "atol": 1e-4}


def numbers(random, *shape, spread=2):
    return random.uniform(-spread, spread, shape).round(2)


def column(*values):
    return np.array(values, float)[:, None]


def system(random, n, d):
    """`(X, y, w)`. One row lies along each axis, so that it is always well conditioned."""
    X = random.permutation(np.vstack([numbers(random, n - d, d), 2 * np.eye(d)]))
    return X, numbers(random, n, spread=9), random.uniform(0.2, 3, n).round(2)


def landscape(random, sides, m):
    """`(X_train, y_train, X_test)`: a shuffled, uneven grid of step 1, with queries inside it."""
    grid = np.array(list(product(*map(range, sides))), float)
    X = random.permutation(grid + numbers(random, *grid.shape, spread=0.2)).round(2)
    y = 3 + 2 * np.sin(2 * X[:, 0]) + X[:, -1] ** 2 / 4 + random.uniform(-1, 1, len(X))
    queries = random.uniform(0.2, np.array(sides) - 1.2, (m, len(sides)))
    return X, y.round(2), queries.round(2)


@points("gaussian_weights", 0.5)
def test_one_feature(student, reference, random):
    """One feature"""
    cases = [
        (column(1, 3, 5), np.array([1.0]), 2.0),
        (column(0, 1, 2), np.array([1.5]), 0.5),
        (numbers(random, 4, 1), numbers(random, 1), 1.5),
    ]
    agree(student.gaussian_weights, reference.gaussian_weights, cases)


@points("gaussian_weights", 0.5)
def test_two_features(student, reference, random):
    """Two features"""
    cases = [
        (np.array([[3.0, -4.0], [0.0, 5.0], [1.0, 1.0]]), np.array([0.0, 0.0]), 5.0),
        (numbers(random, 4, 2), numbers(random, 2), 1.5),
    ]
    agree(student.gaussian_weights, reference.gaussian_weights, cases)


@points("weighted_least_squares", 0.5)
def test_one_column(student, reference, random):
    """One column"""
    cases = [
        (column(1, 1), np.array([0.0, 10.0]), np.array([1.0, 4.0])),
        (column(1, 2), np.array([30.0, 20.0]), np.array([0.5, 0.25])),
        system(random, 4, 1),
    ]
    agree(student.weighted_least_squares, reference.weighted_least_squares, cases, **FIT)


@points("weighted_least_squares", 0.5)
def test_two_columns(student, reference, random):
    """Two columns"""
    X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
    cases = [(X, np.array([0.0, 1.0, 4.0]), np.array([1.0, 2.0, 1.0])), system(random, 5, 2)]
    agree(student.weighted_least_squares, reference.weighted_least_squares, cases, **FIT)


@points("lwr_predict", 0.75)
def test_line_with_intercept(student, reference, random):
    """Local lines have an intercept"""
    cases = [
        (column(0, 1, 2), np.array([5.0, 7.0, 9.0]), column(2, 0.5), 1.0),
        (*landscape(random, [4], 2), 2.0),
    ]
    agree(student.lwr_predict, reference.lwr_predict, cases, **LOCAL_FIT)


@points("lwr_predict", 0.75)
def test_follows_a_curve(student, reference, random):
    """Each query gets its own line"""
    X, y = column(0, 1, 2, 3, 4), np.array([0.0, 1.0, 4.0, 9.0, 16.0])
    cases = [
        (X, y, column(1.5), 0.5),
        (X, y, column(3.5, 0.2, 2), 2.0),
        (*landscape(random, [3, 2], 2), 0.9),
    ]
    agree(student.lwr_predict, reference.lwr_predict, cases, **LOCAL_FIT)
