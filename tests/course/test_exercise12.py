import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from support import BUNDLED_COURSE

from grader import numerical_gradient
from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise12")
RANDOM = np.random.default_rng(0)
X, THETA = RANDOM.normal(size=(40, 3)), np.array([1.5, -1.0, 0.2, 0.6])
Y = RANDOM.binomial(1, expit(X @ THETA[:-1] + THETA[-1]))


@pytest.fixture(scope="module")
def reference():
    return load_module(EXERCISE, EXERCISE.reference)


def test_the_sigmoid_matches_scipy_without_overflow(reference):
    scores = np.array([-1e4, -700, -40, -1, 0, 2.5, 40, 710, 1e4])
    with np.errstate(over="raise", invalid="raise"):
        np.testing.assert_allclose(reference.sigmoid(scores), expit(scores))


def test_the_loss_and_its_gradient(reference):
    def theirs(theta):
        return log_loss(Y, expit(X @ theta[:-1] + theta[-1]))

    model = X, Y, THETA[:-1], THETA[-1]
    assert reference.log_loss(*model) == pytest.approx(theirs(THETA))
    gradient = np.append(*reference.log_loss_gradient(*model))
    assert gradient == pytest.approx(numerical_gradient(theirs, THETA))


@pytest.mark.parametrize("lam", [0.01, 0.1, 1])
def test_the_classifier_and_the_oracle_match_scikit_learn(reference, lam):
    words = np.array(["yes", "no"])[Y]
    theirs = LogisticRegression(C=1 / (2 * len(Y) * lam), tol=1e-10).fit(X, words)
    ours = reference.LogisticClassifier(lam).fit(X, words)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X)[:, 1], abs=1e-3)
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()

    best, curvature = load_module(EXERCISE, EXERCISE.private / "oracle.py").minimum(X, words, lam)
    assert best == pytest.approx(np.append(theirs.coef_, theirs.intercept_), abs=1e-6)
    step = 0.01 * THETA
    lowest, near = (
        reference.log_loss(X, 1 - Y, t[:-1], t[-1]) + lam * t[:-1] @ t[:-1]
        for t in (best, best + step)
    )
    assert step @ curvature @ step / 2 == pytest.approx(near - lowest, rel=0.01)


def test_the_example_in_the_statement(reference):
    hours, passed = np.arange(4.0)[:, None], np.array([0, 0, 1, 1])
    assert reference.log_loss(hours, passed, [1], -1) == pytest.approx(0.362, abs=5e-4)
    gradient = np.append(*reference.log_loss_gradient(hours, passed, [1], -1))
    assert gradient == pytest.approx([-0.099, 0.095], abs=5e-4)
    usual, sure = (reference.LogisticClassifier(lam).fit(hours, passed) for lam in (0.1, 0.01))
    assert [*usual.w_, usual.b_, *sure.w_] == pytest.approx([1.08, -1.62, 2.88], abs=5e-3)
    assert -sure.b_ / sure.w_[0] == pytest.approx(1.5, abs=5e-3)
