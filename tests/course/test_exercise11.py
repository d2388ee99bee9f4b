import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Lasso, Ridge
from support import BUNDLED_COURSE

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise11")
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(1, [1, 3, 0.5, 1], (25, 4))
Y = X @ [2, -1, 0.3, 0] + RANDOM.normal(5, 1, 25)


@pytest.fixture(scope="module")
def reference():
    return load_module(EXERCISE, EXERCISE.reference)


@pytest.mark.parametrize("lam", [0.01, 0.5, 3, 100])
def test_fits_match_scikit_learn(reference, lam):
    pairs = [(reference.ridge, Ridge(len(Y) * lam)), (reference.lasso, Lasso(lam / 2, tol=1e-12))]
    for fit, theirs in pairs:
        w, b = fit(X, Y, lam)
        theirs.fit(X, Y)
        assert [*w, b] == pytest.approx([*theirs.coef_, theirs.intercept_], abs=1e-5)
        assert np.array_equal(w == 0, theirs.coef_ == 0)


@pytest.mark.parametrize("p", [0, 1, 2])
def test_norms_match_numpy(reference, p):
    w = np.array([1.5, 0, -0.25, 4])
    assert reference.lp_norm(w, p) == pytest.approx(np.linalg.norm(w, p))


@pytest.mark.parametrize(
    ("prior", "density", "p"), [("gaussian", stats.norm, 2), ("laplace", stats.laplace, 1)]
)
def test_the_structural_risk_is_a_line_in_the_log_posterior(reference, prior, density, p):
    lam = reference.prior_strength(prior, 0.7, 1.3, len(Y))
    risks, posteriors = [], []
    for *w, b in np.random.default_rng(p).normal(size=(6, 5)):
        risks.append(reference.structural_risk(X, Y, w, b, lam, p))
        posteriors.append(
            stats.norm.logpdf(Y, X @ w + b, 1.3).sum() + density.logpdf(w, 0, 0.7).sum()
        )
    assert np.diff(posteriors) == pytest.approx(-np.diff(risks) * len(Y) / (2 * 1.3**2))


def test_the_expansion_that_judges_lasso_gives_the_true_excess(reference):
    oracle = load_module(EXERCISE, EXERCISE.private / "oracle.py")
    best, slope, curvature, dropped = oracle.lasso_minimum(X, Y, 1.5)
    other = best + np.random.default_rng(1).normal(size=5)
    lowest, risk = (reference.structural_risk(X, Y, t[:-1], t[-1], 1.5, 1) for t in (best, other))
    step, growth = other - best, np.sum(abs(other[:-1]) - abs(best[:-1]))
    assert step @ (slope + curvature @ step) + 1.5 * growth == pytest.approx(risk - lowest)
    assert dropped.any()
    assert not best[:-1][dropped].any()


def test_the_example_in_the_statement(reference):
    corners = np.array([[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]])
    y = corners @ [3, 0.5] + 5
    for fit, p, stated in [
        (reference.ridge, 2, [1, 0.167, 5, 6.167]),
        (reference.lasso, 1, [2, 0, 5, 5.25]),
    ]:
        w, b = fit(corners, y, 2)
        risk = reference.structural_risk(corners, y, w, b, 2, p)
        assert [*w, b, risk] == pytest.approx(stated, abs=5e-4)
    assert reference.prior_strength("laplace", 2.25, 3, 4) == pytest.approx(2)
    assert reference.prior_strength("gaussian", 1.5, 3, 4) == pytest.approx(1)
