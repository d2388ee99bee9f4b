import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import PolynomialFeatures
from support import BUNDLED_COURSE

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise10")
PLACES, HEIGHTS = np.arange(4.0), np.array([1.0, 3.0, 2.0, 6.0])


@pytest.fixture(scope="module")
def reference():
    return load_module(EXERCISE, EXERCISE.reference)


@pytest.mark.parametrize("d", [1, 2, 6])
def test_fit_risk_and_features_match_scikit_learn(reference, d):
    rng = np.random.default_rng(d)
    X, y = rng.normal(3, 2, (30, d)), rng.normal(size=30)
    theirs = LinearRegression().fit(X, y)
    w, b = reference.least_squares(X, y)
    assert [*w, b] == pytest.approx([*theirs.coef_, theirs.intercept_])
    risk = mean_squared_error(y, theirs.predict(X))
    assert reference.empirical_risk(X, y, w, b) == pytest.approx(risk)
    powers = PolynomialFeatures(d, include_bias=False).fit_transform(y[:, None])
    np.testing.assert_allclose(reference.polynomial_features(y, d), powers)


def test_descent_ends_where_scipy_does(reference):
    pull = np.array([0.5, -2.0, 1.0])
    theirs = minimize(lambda t: np.cosh(t).sum() - pull @ t, np.zeros(3), tol=1e-9).x
    ours = reference.gradient_descent(lambda t: np.sinh(t) - pull, np.zeros(3), 0.3)
    assert ours == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize(("degree", "risk", "at_four"), [(1, 1.05, 6.5), (2, 0.8, 9), (3, 0, 23)])
def test_the_polynomials_in_the_statement(reference, degree, risk, at_four):
    X = reference.polynomial_features(PLACES, degree)
    w, b = reference.least_squares(X, HEIGHTS)
    assert reference.empirical_risk(X, HEIGHTS, w, b) == pytest.approx(risk)
    assert reference.polynomial_features([4.0], degree) @ w + b == pytest.approx([at_four])


def test_the_descents_in_the_statement(reference):
    ends = [reference.gradient_descent(lambda t: 2 * (t - 3), [0], 0.25, 0, k) for k in (1, 2, 3)]
    assert np.ravel(ends).tolist() == [1.5, 2.25, 2.625]
    A = np.column_stack([PLACES, np.ones(4)])
    line = reference.gradient_descent(lambda t: A.T @ (A @ t - HEIGHTS) / 2, np.zeros(2), 0.2)
    assert line == pytest.approx([1.4, 0.9], abs=1e-5)
