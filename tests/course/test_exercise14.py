"""Holds the reference of exercise14 to scikit-learn, brute force and the statement's figures."""

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import BUNDLED_COURSE

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise14")
reference = load_module(EXERCISE, EXERCISE.reference)
oracle = load_module(EXERCISE, EXERCISE.oracle)

PLACES = np.arange(1.0, 7)[:, None]


def sample(seed, n=80):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3)).round(3)
    return X, X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(0, 0.3, n)


@pytest.mark.parametrize("min_leaf", [1, 4])
def test_splits_are_as_cheap_as_scikit_learn_s_and_brute_force(min_leaf):
    for seed in range(25):
        X, y = sample(seed, 20)
        X, y = X.round(1), np.digitize(y, [-0.5, 0.5])
        column, threshold = reference.gini_split(X, y, min_leaf)
        key, found = (column, np.sum(X[:, column] <= threshold)), oracle.any_split(X, y, min_leaf)
        theirs = DecisionTreeClassifier(max_depth=1, min_samples_leaf=min_leaf).fit(X, y).tree_
        assert key in found["best"]
        assert found["costs"][key] == pytest.approx(theirs.impurity[1:] @ theirs.n_node_samples[1:])


@pytest.mark.parametrize("seed", range(3))
def test_trees_and_boosting_match_scikit_learn(seed):
    X, y = sample(seed)
    labels = np.digitize(y, [-0.5, 0.5])
    theirs = DecisionTreeClassifier(max_depth=2, min_samples_leaf=5, random_state=0).fit(X, labels)
    ours = reference.tree_predict(reference.grow_tree(X, labels, 2, 5), X)
    assert np.mean(ours == labels) == theirs.score(X, labels)
    ours = reference.tree_predict(reference.grow_regression_tree(X, y, 3), X)
    assert ours == pytest.approx(DecisionTreeRegressor(max_depth=3).fit(X, y).predict(X))
    theirs = GradientBoostingRegressor(n_estimators=20, max_depth=2).fit(X, y)
    assert reference.GradientBoosting().fit(X, y).predict(X) == pytest.approx(theirs.predict(X))


def test_the_forest_predicts_much_as_scikit_learn_s_does():
    (X, y), (X_new, _) = sample(0), sample(1, 300)
    ours = reference.RandomForest(60, 2, np.random.default_rng(0)).fit(X, y > 0)
    theirs = RandomForestClassifier(60, max_features=2, random_state=0).fit(X, y > 0)
    assert np.mean(ours.predict(X_new) == theirs.predict(X_new)) > 0.93


def test_a_forest_s_node_may_take_only_a_column_that_can_win_its_draw():
    X = np.array([[0.0, 0, 0, 7], [0, 0, 1, 7], [1, 0, 0, 7], [1, 1, 1, 7]])
    for n_features, columns in [(1, [0, 1, 2]), (2, [0, 1, 2]), (3, [0, 1]), (4, [0])]:
        node = oracle.rules(X, np.array([0, 0, 1, 1]), n_features=n_features)((0, 1, 2, 3), 0)
        assert [column for column, _ in node["best"]] == columns
        assert node["may_stop"] == (n_features == 1)


def test_the_statement_s_tree():
    labels = np.array(list("aabbba"))
    costs = oracle.any_split(PLACES, labels)["costs"]
    assert list(costs.values()) == pytest.approx([2.4, 1.5, 8 / 3, 3, 2.4])
    stump = {"column": 0, "threshold": 2.5, "left": {"value": "a"}, "right": {"value": "b"}}
    assert reference.grow_tree(PLACES, labels, 1) == stump
    assert reference.grow_tree(PLACES, labels)["right"]["threshold"] == 5.5


def test_the_statement_s_boosting():
    y = np.array([1.0, 3, 8, 10, 10, 16])
    after = [reference.GradientBoosting(n, 0.5, 1).fit(PLACES, y).predict(PLACES) for n in (1, 2)]
    assert after[0] == pytest.approx([5, 5, 9.5, 9.5, 9.5, 9.5])
    assert after[1] == pytest.approx([4.35, 4.35, 8.85, 8.85, 8.85, 12.75])
    assert [np.sum((y - F) ** 2) for F in (8, *after)] == pytest.approx([146, 65, 26.975])
