"""Holds the reference of exercise13 to scikit-learn and to the statement's figures."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.svm import SVC
from support import BUNDLED_COURSE

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise13")
reference = load_module(EXERCISE, EXERCISE.reference)
probes = load_module(EXERCISE, EXERCISE.probes)
hidden = load_module(EXERCISE, EXERCISE.reference.with_name("test_hidden.py"))


def objective(X, y, C, w, b):
    return w @ w / 2 + C * len(y) * metrics.hinge_loss(y, X @ w + b)


def overlapping(seed):
    y = np.resize([1, -1, -1], 20)
    return np.random.default_rng(seed).normal(2 + y[:, None] / 2, size=(20, 1 + seed % 4)), y


@pytest.mark.parametrize("C", [0.01, 1.0, 10.0])
@pytest.mark.parametrize("seed", range(4))
def test_the_fit_matches_scikit_learn(seed, C):
    X, y = overlapping(seed)
    ours, theirs = reference.LinearSVM(C).fit(X, y), SVC(C=C, kernel="linear", tol=1e-8).fit(X, y)
    w, b = theirs.coef_[0], theirs.intercept_[0]
    assert objective(X, y, C, ours.w_, ours.b_) == pytest.approx(objective(X, y, C, w, b), 1e-4)
    assert ours.w_ == pytest.approx(w, abs=1e-3)
    assert reference.hinge_loss(X, y, w, b) == pytest.approx(metrics.hinge_loss(y, X @ w + b))
    assert set(theirs.support_) <= set(reference.support_vectors(X, y, w, b))


@pytest.mark.parametrize("gamma", [None, 0.4])
def test_lazy_scores_match_scikit_learn(gamma):
    X, y = overlapping(2)
    theirs = (SVC(gamma=gamma) if gamma else SVC(kernel="linear")).fit(X, y)
    kept = X[theirs.support_], y[theirs.support_], np.abs(theirs.dual_coef_[0])
    ours = reference.lazy_scores(*kept, theirs.intercept_[0], X + 0.3, gamma)
    assert ours == pytest.approx(theirs.decision_function(X + 0.3))


@pytest.mark.parametrize(("X", "y", "C", "lowest"), probes.PROBLEMS)
def test_the_probes_know_the_lowest_objective(X, y, C, lowest):
    theirs = SVC(C=C, kernel="linear", tol=1e-8).fit(X, y)
    assert objective(X, y, C, theirs.coef_[0], theirs.intercept_[0]) == pytest.approx(lowest, 1e-4)


def test_the_slow_problem_needs_hundreds_of_steps_but_fewer_than_the_stated_cap():
    X, y, C = hidden.SLOW
    theirs = SVC(C=C, kernel="linear", tol=1e-8).fit(X, y)
    lowest = objective(X, y, C, theirs.coef_[0], theirs.intercept_[0])
    reached = {cap: objective(X, y, C, *reference.solve(X, y, C, cap)) for cap in (100, 200, 1000)}
    assert min(reached[100], reached[200]) > 1.05 * lowest
    assert reached[1000] == pytest.approx(lowest, 1e-3)


def test_li_hang_s_example():
    X, y = np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
    w, b = reference.solve(X, y, 1.0)
    assert [*w, b] == pytest.approx([0.5, 0.5, -2])
    assert reference.margin(X, y, w, b) == pytest.approx(2**0.5)
    assert reference.support_vectors(X, y, w, b).tolist() == [0, 2]
    lazy = reference.lazy_scores(X[::2], y[::2], np.full(2, 0.25), b, np.array([[4.0, 2]]))
    assert lazy == pytest.approx([1])
