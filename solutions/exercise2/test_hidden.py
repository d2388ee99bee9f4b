import numpy as np

from grader import agree, points

from .test_public import FIT, LOCAL_FIT, column, landscape, numbers, system


@points("gaussian_weights", 1)
def test_any_shape(student, reference, random):
    """Any number of rows and features
    Every feature counts, and there is one weight for each row, even if there is only one."""
    shapes = [(5, 3, 1.5), (1, 2, 2.5), (1, 1, 3), (4, 4, 2.0), (3, 16, 4.0), (30, 2, 1.0)]
    cases = [(numbers(random, n, d), numbers(random, d), tau) for n, d, tau in shapes]
    agree(student.gaussian_weights, reference.gaussian_weights, cases)


@points("gaussian_weights", 1)
def test_any_bandwidth(student, reference, random):
    """Narrow and wide bandwidths
    A row at the query has weight 1. Far rows fade smoothly to 0, and nothing is normalised."""
    x = numbers(random, 2)
    offsets = np.outer([0, 0, 0.5, -1, 2, -3.2, 4, 60], [0.6, -0.8])
    cases = [(x + tau * offsets, x, tau) for tau in (0.05, round(random.uniform(0.2, 0.9), 2), 40)]
    cases.append((x + 100 + offsets, x + 100, 1.5))
    cases.append((column(50, 60), np.array([0.0]), 0.5))
    agree(student.gaussian_weights, reference.gaussian_weights, cases)


@points("weighted_least_squares", 1)
def test_any_size(student, reference, random):
    """Any number of rows and columns
    X is used as given, so theta has one entry for each of its columns."""
    cases = [system(random, n, d) for n, d in [(8, 3), (1, 1), (6, 1), (30, 6)]]
    square = 3 * np.eye(3) + numbers(random, 3, 3, spread=0.5)
    cases.append((square, numbers(random, 3), np.array([0.5, 2.0, 1.0])))
    agree(student.weighted_least_squares, reference.weighted_least_squares, cases, **FIT)


@points("weighted_least_squares", 1)
def test_uneven_weights(student, reference, random):
    """Uneven weights and scales
    Weights may be 0, small or large, and need not sum to 1. Repeated rows each count."""
    X, y, w = system(random, 7, 2)
    repeated, other_y = np.vstack([X, X[:3]]), np.append(y, [50.0, -20.0, 8.0])
    cases = [
        (X, y, np.ones(7)),
        (X, y, w / w.sum()),
        (column(1, 1), np.array([6.0, 9.0]), np.array([0.1, 0.2])),
        (X * [30, 1], y * 100, w * 40),
        (repeated, other_y, np.append(w, [0, 0, 0])),
        (repeated, other_y, np.append(w, [0.0005, 25, 0.02])),
    ]
    agree(student.weighted_least_squares, reference.weighted_least_squares, cases, **FIT)
    # Uniformly small weights make the determinant 3e-7 and leave the conditioning as it was.
    # A permitted 1e-9 added to that determinant moves theta by 0.3%.
    X, _, w = system(random, 6, 3)
    w *= (3e-7 / np.linalg.det(X.T * w @ X)) ** (1 / 3)
    faint = [(X, X @ [4, -3, 5] + numbers(random, 6), w)]
    agree(
        student.weighted_least_squares,
        reference.weighted_least_squares,
        faint,
        rtol=0.01,
        atol=1e-3,
    )


@points("lwr_predict", 1)
def test_curves(student, reference, random):
    """Curves, with narrow and wide bandwidths
    Every training row takes part, with the weight that tau gives it. Keep the queries' order."""
    X, y, queries = landscape(random, [40], 4)
    cases = [
        (*landscape(random, [8], 5), round(random.uniform(1.2, 1.8), 2)),
        (X / 10 - 2, y / 100, queries / 10 - 2, 0.1),
        (X * 10, y, queries * 10, 9),
        (X / 10, y, queries / 10, 50.0),
        (column(0, 1, 2, 6.5), np.array([1.0, 0.0, 2.0, 90.0]), column(1.5), 1.2),
        (column(4, 5, 6), np.array([30.0, 0.0, -20.0]), column(4.5, 4), 1.0),
    ]
    agree(student.lwr_predict, reference.lwr_predict, cases, **LOCAL_FIT)


@points("lwr_predict", 1)
def test_several_features(student, reference, random):
    """Several features
    The local fit is a plane with an intercept. Distances use all the features, unscaled."""
    X, y, queries = landscape(random, [4, 3], 3)
    cases = [
        (X - 2, y - 5, queries - 2, 0.8),
        (X * [1, 3], y, queries * [1, 3], 2.5),
        (*landscape(random, [2, 3, 2], 3), 1.2),
        (*landscape(random, [2] * 5, 1), 1.5),
    ]
    agree(student.lwr_predict, reference.lwr_predict, cases, **LOCAL_FIT)


@points("lwr_predict", 0.5)
def test_awkward_queries(student, reference, random):
    """Queries at training rows, and repeated rows
    A query may equal a training row or another query. A prediction may lie beyond every target."""
    X, y, queries = landscape(random, [5], 5)
    cases = [
        (X, y, X, 0.9),
        (X, y, queries[[3, 0, 3, 1, 2]], 0.9),
        (X, y[::-1].copy(), queries, 0.9),
        (np.vstack([X, X[:2]]), np.append(y, y[:2] + 3), queries[:1], 1.4),
        (column(0, 1, 2, 3), np.array([0.0, 4.0, 4.0, 4.0]), column(3, 0), 3.0),
        (column(-1, 2), numbers(random, 2), column(0.5), 2.0),
    ]
    agree(student.lwr_predict, reference.lwr_predict, cases, **LOCAL_FIT)
