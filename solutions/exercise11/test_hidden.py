import numpy as np

from grader import agree, points

from .test_public import FIT, column, expect_lasso, numbers, regression


@points("lp_norm", 0.5)
def test_any_vector(student, reference, random):
    """Vectors of any length
    Signs do not matter. Small and repeated entries count, and a vector of zeros has size 0."""
    vectors = [numbers(random, 12), [-2.5], [0, 0, 0], [1e-4, -2e-4, 0], [300, -300, 300, 0.5]]
    cases = [(np.array(w, float), p) for w in vectors for p in (0, 1, 2)]
    agree(student.lp_norm, reference.lp_norm, cases)


@points("structural_risk", 1)
def test_any_model(student, reference, random):
    """Any number of rows and features
    Average the errors but not the penalty. It covers every weight, and never the intercept."""
    models = [(7, [1.5, 0, -0.25], 6, 0.3), (1, [-2], -3.5, 4), (3, [0, 0, 0], 1.5, 20.0)]
    models += [(2, [1e-4, *numbers(random, 5)], 0.0, 1.5), (20, [3, 1], 0.5, 0.0)]
    cases = [
        (numbers(random, n, len(w)), numbers(random, n, spread=9), np.array(w, float), b, lam, p)
        for n, w, b, lam in models
        for p in (0, 1, 2)
    ]
    agree(student.structural_risk, reference.structural_risk, cases)


@points("ridge", 1)
def test_ridge_at_any_strength(student, reference, random):
    """Any strength, offset and scale
    The penalty is set against the mean error, and spares the intercept. Do not rescale."""
    X, y = regression(random, 9, [3, -2, 1])
    cases = [(X, y, lam) for lam in (0.7, 0.0, 0.001, 50)]
    cases += [(X * [20, 1, 0.5] + [0, 8, -5], y - 100, 0.4)]
    cases += [(*regression(random, 30, numbers(random, 6)), 0.2)]
    agree(student.ridge, reference.ridge, cases, **FIT)


@points("ridge", 0.5)
def test_ridge_where_least_squares_fails(student, reference, random):
    """Repeated and constant columns, and few rows
    With a positive lam there is one answer, whatever the shape or rank of X."""
    X, y = regression(random, 6, [2, -1])
    cases = [
        (X[:, [0, 1, 0]], y, 0.3),
        (np.insert(X, 0, 1, axis=1), y, 0.3),
        (numbers(random, 3, 5), y[:3], 1.5),
        (X[:1], y[:1], 2.0),
    ]
    agree(student.ridge, reference.ridge, cases, **FIT)


@points("lasso", 1)
def test_lasso_of_any_shape(student, reference, random):
    """Any number of rows and features
    Weights of either sign shrink by the same rule, and those of useless features end at 0."""
    shapes = [(8, [3, 0, -2], 0.8), (5, [-4], 1.5), (12, [0, 2, -3, 0, 4], 1.0)]
    cases = [(*regression(random, n, weights), lam) for n, weights, lam in shapes]
    expect_lasso(student, reference, cases)


@points("lasso", 0.75)
def test_lasso_at_any_strength(student, reference, random):
    """From no penalty to a crushing one
    A small weight is not always 0. When every weight is, the intercept still fits the targets."""
    X, y = regression(random, 7, [-3, -2])
    cases = [(X, y, 0.0), (X, y, 0.05), (X, y - 40, 100), (X, np.full(7, 2.5), 0.5)]
    cases.append((column(-10, 10), np.array([-0.05, 0.05]), 0.2))
    expect_lasso(student, reference, cases)


@points("lasso", 0.75)
def test_lasso_settles(student, reference, random):
    """Related columns on different scales
    Sweep until no weight moves, up or down. A weight may return to 0. Do not rescale."""
    X, y = regression(random, 8, [3, -2, 2])
    related = np.array([[-1.0, -1.5], [-1.0, -0.5], [1.0, 0.5], [1.0, 1.5]])
    cases = [
        (X * [6, 1, 0.4] + [0, -1.5, 0], y, 0.3),
        (related, related @ [0, 5] + 3, 0.8),
        (related, related @ [-5, 4], 0.1),
        (related, related @ [-6, -5], 0.1),
    ]
    expect_lasso(student, reference, cases)


@points("prior_strength", 1)
def test_any_prior(student, reference, random):
    """Any scale, noise and number of rows
    sigma and the Gaussian scale are standard deviations. The more rows, the less a prior counts."""
    settings = [(*random.uniform(1.2, 4, 2).round(2), 7), (0.1, 0.3, 1), (8, 3, 200), (0.5, 20, 3)]
    cases = [(prior, *setting) for setting in settings for prior in ("laplace", "gaussian")]
    agree(student.prior_strength, reference.prior_strength, cases, atol=1e-8)
