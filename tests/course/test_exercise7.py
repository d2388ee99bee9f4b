"""Holds the reference of exercise7 to brute force, scikit-learn and published figures."""

import math

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier
from support import BUNDLED_COURSE, grade_source, reference_with

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise7")
reference = load_module(EXERCISE, EXERCISE.reference)
oracle = load_module(EXERCISE, EXERCISE.oracle)

# Li Hang, Statistical Learning Methods, example 8.1.
X, Y = np.arange(10.0)[:, None], np.array([1, 1, 1, -1, -1, -1, 1, 1, 1, -1])
ALPHAS = [0.423649, 0.649641, 0.752039]


def final_votes(node):
    if "next" not in node:
        return [node["votes"]]
    return [votes for _, rest in node["next"].values() for votes in final_votes(rest)]


def test_fit_stump_matches_brute_force():
    rng = np.random.default_rng(0)
    for n in range(4, 60):
        X, y = rng.permutation(np.arange(2 * n) % 5).reshape(n, 2) / 2, rng.choice([-1, 1], n)
        w = rng.dirichlet(np.ones(n))
        y_pred = reference.stump_predict(X, reference.fit_stump(X, y, w))
        assert w @ (y_pred != y) == pytest.approx(oracle.lowest_error(X, y, w))


def test_li_hang_s_rounds():
    model = reference.AdaBoost(3).fit(X, Y)
    assert set(model.stumps_) == {(0, 2.5, -1), (0, 8.5, -1), (0, 5.5, 1)}
    assert model.alphas_ == pytest.approx(ALPHAS, abs=1e-6)
    assert model.predict(X).tolist() == Y.tolist()


def test_li_hang_s_weights():
    w = np.full(10, 0.1)
    after = [(1 / 14, 1 / 14, 1 / 6, 1 / 14), (1 / 22, 1 / 6, 7 / 66, 1 / 22)]
    after.append((1 / 8, 11 / 108, 7 / 108, 1 / 8))
    for stump, right in zip([(0, 2.5, -1), (0, 8.5, -1), (0, 5.5, 1)], after, strict=True):
        y_pred = reference.stump_predict(X, stump)
        w = reference.update_weights(w, reference.learner_weight(w @ (y_pred != Y)), Y, y_pred)
        assert w == pytest.approx(np.repeat(right, [3, 3, 3, 1]))


def test_the_oracle_allows_both_sides_of_li_hang_s_tie():
    runs = {tuple(np.round(votes[::3], 6)) for votes in final_votes(oracle.every_run(X, Y, 3))}
    assert (0.321252, -0.526046, 0.978031, -0.321252) in runs
    assert (0.321252, -0.978031, 0.526046, -0.321252) in runs


def test_scikit_learn_reports_twice_the_alphas():
    theirs = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=3)
    theirs.algorithm = "SAMME"  # the only one from version 1.6 on
    theirs.fit(X, Y)
    assert reference.AdaBoost(3).fit(X, Y).alphas_ == pytest.approx(theirs.estimator_weights_ / 2)


def test_a_perfect_stump_has_a_finite_say():
    assert reference.learner_weight(0.001) < reference.learner_weight(0) < math.inf


def test_the_statement_s_comparison_with_bagging():
    X, y = make_classification(1000, 20, n_informative=10, random_state=42)
    y = 2 * y - 1
    model = reference.AdaBoost().fit(X[:700], y[:700])
    assert np.mean(model.predict(X[700:]) == y[700:]) == pytest.approx(0.82, abs=0.01)


@pytest.mark.parametrize(
    ("digits", "most", "margin", "lost"),
    [
        (12, 99, 1e-9, []),
        (5, 99, 0, ["fit_stump"]),
        (12, 32, 0, ["fit_stump"]),
        (12, 99, 1e-4, ["fit_stump"]),
    ],
)
def test_rounded_thinned_and_lax_searches_lose_points(grader, digits, most, margin, lost):
    code = f"""
        def fit_stump(X, y, w):
            best, top = None, -2
            for j, x in enumerate(X.T):
                u = np.unique(x)
                for cut in ((u[:-1] + u[1:]) / 2)[:: max(1, len(u) // {most})]:
                    for sign in (1, -1):
                        if (right := w @ (np.where(x > cut, sign, -sign) == y)) > top + {margin}:
                            best, top = (j, round(cut, {digits}), sign), right
            return best
    """
    result = grade_source(grader, "exercise7", reference_with("exercise7", code)).result
    assert [task.name for task in result.tasks if not task.passed] == lost
