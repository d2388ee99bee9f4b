import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import rbf_kernel
from support import BUNDLED_COURSE, grade_source, reference_with

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise2")
X = np.arange(5.0)[:, None]
Y = X[:, 0] ** 2


@pytest.fixture(scope="module")
def reference():
    return load_module(EXERCISE, EXERCISE.reference)


@pytest.mark.parametrize(("d", "tau"), [(1, 0.3), (2, 1.0), (5, 2.5)])
def test_every_task_matches_scikit_learn(reference, d, tau):
    rng = np.random.default_rng(d)
    rows, y, queries = rng.normal(size=(40, d)), rng.normal(size=40), rng.uniform(-1, 1, (4, d))
    weights = rbf_kernel(queries, rows, gamma=1 / (2 * tau**2))
    predictions = reference.lwr_predict(rows, y, queries, tau)
    for x, w, prediction in zip(queries, weights, predictions, strict=True):
        np.testing.assert_allclose(reference.gaussian_weights(rows, x, tau), w)
        through_origin = LinearRegression(fit_intercept=False).fit(rows, y, w)
        theta = reference.weighted_least_squares(rows, y, w)
        np.testing.assert_allclose(theta, through_origin.coef_)
        assert prediction == pytest.approx(LinearRegression().fit(rows, y, w).predict([x])[0])


def test_the_parabola_in_the_statement(reference):
    w = reference.gaussian_weights(X, np.array([1.5]), 0.5)
    assert w.round(4).tolist() == [0.0111, 0.6065, 0.6065, 0.0111, 0]
    theta = reference.weighted_least_squares(np.column_stack([np.ones(5), X]), Y, w)
    assert theta.round(3).tolist() == [-1.964, 3]
    predictions = [reference.lwr_predict(X, Y, np.array([[1.5]]), tau)[0] for tau in (0.5, 1)]
    assert predictions == pytest.approx([2.535990, 3.123386], abs=1e-6)


@pytest.mark.parametrize(("tau", "stated"), [(0.1, 0.059), (0.3, 0.056), (3, 0.594)])
def test_the_sine_wave_in_the_statement(reference, tau, stated):
    rows = np.linspace(0, 10, 100)[:, None]
    wave = np.sin(rows[:, 0])
    y = wave + np.random.default_rng(0).normal(0, 0.1, 100)
    error = reference.lwr_predict(rows, y, rows, tau) - wave
    assert np.sqrt(np.mean(error**2)) == pytest.approx(stated, abs=5e-4)


@pytest.mark.parametrize(("cut_off", "lost"), [(1e-6, ["weighted_least_squares"]), (1e-8, [])])
def test_a_guard_on_the_determinant_must_be_tiny(grader, cut_off, lost):
    code = f"""
        solved = weighted_least_squares
        def weighted_least_squares(X, y, w):
            return solved(X, y, w) * (np.linalg.det(X.T * w @ X) > {cut_off})
    """
    result = grade_source(grader, "exercise2", reference_with("exercise2", code)).result
    assert [task.name for task in result.tasks if not task.passed] == lost
