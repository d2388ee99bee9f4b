import numpy as np

from grader import agree, expect, points

from .test_public import FIT, column, expect_descent, model, numbers, table, watched


@points("empirical_risk", 0.75)
def test_risk_of_any_shape(student, reference, random):
    """Any number of rows and features
    Square each row's error, then average over the rows, even if there is only one."""
    cases = [model(random, n, d) for n, d in [(8, 3), (1, 1), (1, 4), (3, 3), (2, 6), (40, 2)]]
    agree(student.empirical_risk, reference.empirical_risk, cases)


@points("empirical_risk", 0.5)
def test_risk_of_any_size(student, reference, random):
    """Perfect, close and wild predictions
    The risk is that of the weights and intercept you are given, neither rounded nor capped."""
    X, y, w, b = model(random, 6, 2)
    cases = [(X, X @ w + 4, w, 4), (X, X @ w + y / 100, w, 0.0), (X, 100 * y, 0 * w, b)]
    cases.append((X[[0, 0, 1]], y[[0, 0, 1]], w, 30.25))
    agree(student.empirical_risk, reference.empirical_risk, cases)


@points("least_squares", 1)
def test_fit_of_any_shape(student, reference, random):
    """Any number of rows and features
    There is one weight for each column of X, and the intercept comes separately."""
    cases = [table(random, n, d) for n, d in [(9, 3), (2, 1), (4, 3), (12, 1), (30, 6)]]
    agree(student.least_squares, reference.least_squares, cases, **FIT)


@points("least_squares", 1)
def test_offsets_and_scales(student, reference, random):
    """Offsets, scales and related columns
    Columns need not be centred, on one scale or unrelated. Repeated rows each count."""
    X, y = table(random, 10, 2)
    cases = [
        (X + [8, -5], y + 100),
        (X * [40, 0.5], y),
        (X @ [[1, 1], [0, 0.5]], y),
        (np.vstack([X, X[:3], X[:1]]), np.append(y, [50, -20, 8, y[0]])),
        (X, np.full(10, -2.5)),
        (column(-0.2, 0, 0.3), np.array([-9.0, 1.0, 14.0])),
    ]
    agree(student.least_squares, reference.least_squares, cases, **FIT)


@points("polynomial_features", 0.75)
def test_any_degree(student, reference, random):
    """Any degree and number of values
    The result has two dimensions, even for one value or degree 1."""
    shapes = [(6, 3), (4, 1), (1, 4), (1, 1), (3, 3), (20, 12)]
    cases = [(numbers(random, n), degree) for n, degree in shapes]
    agree(student.polynomial_features, reference.polynomial_features, cases)


@points("polynomial_features", 0.5)
def test_any_value(student, reference, random):
    """Zero, negative, repeated and large values
    Keep the values in order, with their signs and fractions, and do not rescale them."""
    x = np.array([0.0, -2.5, 7.0, 7.0, 0.1, -1.0, random.randint(100, 1000)])
    agree(student.polynomial_features, reference.polynomial_features, [(x, 2), (x, 10)])


@points("gradient_descent", 1)
def test_bowls(student, reference, random):
    """Steep, shallow and tilted bowls
    Use the given rate. The tolerance is for each entry of the gradient, whatever its sign."""
    centre = numbers(random, 3, spread=1)
    tilted = [[2, 0.3, 0], [0.3, 2, -0.2], [0, -0.2, 2]]
    expect_descent(student, reference, tilted, centre, [3, -4, 2], 0.45)
    expect_descent(
        student, reference, 100 * np.eye(2), centre[:2], centre[:2] + [2, -2], 0.007, 0.1
    )
    expect_descent(student, reference, [[0.01]], centre[:1], [-900], 70, tolerance=0.01)
    expect_descent(student, reference, np.eye(3), centre, centre + [0, 0, 5], 0.6, 0.05)
    expect_descent(student, reference, [[1]], [0], [0.001], 0.9, tolerance=1e-10)


@points("gradient_descent", 0.5)
def test_limits(student, reference, random):
    """When to stop
    Stop at the tolerance or after max_steps steps, whichever comes first, and no sooner."""
    centre = numbers(random, 2)
    expect_descent(student, reference, np.eye(2), centre, [6, -5], 0.1, max_steps=5)
    expect_descent(student, reference, np.eye(2), centre, [6, -5], 0.7, 1e-3, 1)
    expect_descent(student, reference, np.eye(2), centre, centre, 0.1)
    expect_descent(student, reference, [[1]], centre[:1], [9], 0.5, tolerance=0.5, max_steps=50)
    expect_descent(student, reference, [[1]], [0], [9], 0.1, tolerance=0.2)


@points("gradient_descent", 0.5)
def test_two_valleys(student, random):
    """An objective with several valleys
    Descent begins at start, and ends at the bottom of the valley that it began in."""
    bottoms = 2 * np.pi * np.array([1, -2, random.randint(3, 9)])
    gradient, _ = watched(np.sin, "np.sin(theta)", 20)
    start = (bottoms + [2, -1, random.uniform(-2, 2)]).round(2)
    expect(student.gradient_descent(gradient, start, 0.9, 1e-4), bottoms, atol=2e-4)
