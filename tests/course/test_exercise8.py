from functools import partial

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import make_moons
from sklearn.model_selection import learning_curve
from sklearn.neighbors import NearestCentroid
from sklearn.tree import DecisionTreeClassifier
from support import BUNDLED_COURSE

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise8")
X, Y = make_moons(400, noise=0.3, random_state=0)
ROWS = np.arange(400)
FOLDS = [(np.delete(ROWS, ROWS[j::5]), ROWS[j::5]) for j in range(5)]
SIZES = np.array([20, 80, 320])


@pytest.fixture(scope="module")
def reference():
    return load_module(EXERCISE, EXERCISE.reference)


@pytest.fixture(scope="module")
def stub():
    return load_module(EXERCISE, EXERCISE.stub)


def test_the_curves_match_scikit_learn_with_either_copy_of_the_model(reference, stub):
    rng = np.random.default_rng(0)
    folds = [(rng.permutation(train), test) for train, test in FOLDS]
    _, *expected = learning_curve(NearestCentroid(), X, Y, cv=folds, train_sizes=SIZES)
    spy = load_module(EXERCISE, EXERCISE.public / "spies.py").MakeModel()
    for make_model in (stub.NearestMean, spy):
        curves = reference.learning_curve(make_model, X, Y, folds, SIZES)
        np.testing.assert_allclose(curves, expected)


def test_mean_and_spread_match_scipy(reference):
    scores = np.random.default_rng(0).uniform(size=(4, 7))
    fitted = [stats.norm.fit(row) for row in scores]
    np.testing.assert_allclose(reference.mean_and_spread(scores), np.transpose(fitted))


def test_the_eight_rows_in_the_statement(reference, stub):
    rows, y = np.array([[0.0, 3, 4, 11, 2, 10, 6, 8]]).T, np.array(["a", "b"] * 4)
    halves = [(ROWS[:4], ROWS[4:8]), (ROWS[4:8], ROWS[:4])]
    train, val = reference.learning_curve(stub.NearestMean, rows, y, halves, [2, 4])
    assert (train.tolist(), val.tolist()) == ([[1, 1], [0.75, 1]], [[0.5, 0.75], [0.75, 0.75]])
    np.testing.assert_allclose(reference.mean_and_spread(val), [[0.625, 0.75], [0.125, 0]])
    assert reference.midpoint_and_gap(train, val) == (0.8125, 0.125)
    assert reference.diagnose(0.8125, 0.125) == "both"
    assert reference.remedies("both", reference.EFFECTS) == ["more rows", "bagging"]


@pytest.mark.parametrize(
    ("depth", "stated", "diagnosis"),
    [
        (1, (0.81, 0.01), "high bias"),
        (2, (0.89, 0.02), "neither"),
        (None, (0.94, 0.13), "high variance"),
    ],
)
def test_the_trees_in_the_statement(reference, depth, stated, diagnosis):
    make_tree = partial(DecisionTreeClassifier, max_depth=depth, random_state=0)
    ending = reference.midpoint_and_gap(*reference.learning_curve(make_tree, X, Y, FOLDS, SIZES))
    assert ending == pytest.approx(stated, abs=0.005)
    assert reference.diagnose(*ending, target=0.85) == diagnosis


def test_the_table_of_actions_is_the_statements(reference):
    statement = (EXERCISE.public / "README.md").read_text(encoding="utf-8")
    for action, (bias, variance) in reference.EFFECTS.items():
        assert f'| `"{action}"` | {bias} | {variance} |' in statement
