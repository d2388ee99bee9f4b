"""Holds the reference of exercise3 to SciPy, scikit-learn and published figures."""

import numpy as np
import pytest
import scipy.stats
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier
from support import BUNDLED_COURSE, grade_source, reference_with

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise3")
reference = load_module(EXERCISE, EXERCISE.reference)
oracle = load_module(EXERCISE, EXERCISE.oracle)


def letters(text):
    return np.array(list(text))


def test_entropy_and_gain_match_the_libraries():
    rng = np.random.default_rng(0)
    for n in range(1, 60):
        labels, feature = rng.integers(-2, 3, (2, n))
        counts = np.unique(labels, return_counts=True)[1]
        assert reference.entropy(labels) == pytest.approx(scipy.stats.entropy(counts, base=2))
        bits = mutual_info_score(labels, feature) / np.log(2)
        assert reference.information_gain(labels, feature) == pytest.approx(bits, abs=1e-12)


def test_best_split_gains_what_a_tree_of_depth_one_gains():
    rng = np.random.default_rng(1)
    for n in range(8, 40):
        X, y = rng.integers(-4, 5, (n, 3)) / 2, rng.permutation(np.arange(n) % 3)
        tree = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(X, y).tree_
        gain = tree.impurity[0] - tree.impurity[1:] @ tree.n_node_samples[1:] / n
        column, threshold, reported = reference.best_split(X, y)
        assert reported == pytest.approx(gain)
        gains = oracle.split_gains(X, y)
        assert gains[column][np.sum(X[:, column] <= threshold)] == pytest.approx(gain)


def test_the_statement_s_example():
    colours, X = letters("RRBBR"), np.arange(1.0, 6)[:, None]
    assert reference.entropy(colours) == pytest.approx(0.971, abs=5e-4)
    gains = {1: 0.171, 2: 0.420, 3: 0.020, 4: 0.171}
    assert oracle.split_gains(X, colours) == [pytest.approx(gains, abs=5e-4)]
    assert reference.best_split(X, colours) == pytest.approx((0, 2, 0.420), abs=5e-4)


def test_no_labels_no_gain_and_no_split():
    xor = np.array([0, 1, 1, 0])
    assert reference.entropy(np.array([])) == 0
    assert reference.best_split(np.array([[5.0, 0], [5, 0], [5, 1], [5, 1]]), xor) == (1, 0, 0)
    assert reference.best_split(np.ones((4, 2)), xor) is None


# Li Hang, Statistical Learning Methods, the loan table; Mitchell, Machine Learning, play tennis.
@pytest.mark.parametrize(
    ("labels", "feature", "gain"),
    [
        ("nnyynnnyyyyyyyn", "yyyyymmmmmooooo", 0.083007),
        ("nnyynnnyyyyyyyn", "nnyynnnynnnnyyn", 0.323650),
        ("nnyynnnyyyyyyyn", "nnnynnnyyyyynnn", 0.419973),
        ("nnyynnnyyyyyyyn", "fggfffggeeeggef", 0.362990),
        ("nnyyynynyyyyyn", "ssorrrossrsoor", 0.246750),
        ("nnyyynynyyyyyn", "hhhhnnnhnnnhnh", 0.151836),
        ("nnyyynynyyyyyn", "wswwwsswwwssws", 0.048127),
    ],
)
def test_textbook_gains(labels, feature, gain):
    actual = reference.information_gain(letters(labels), letters(feature))
    assert actual == pytest.approx(gain, abs=1e-6)


def test_watermelon_splits():
    """Zhou Zhihua, Machine Learning: density and sugar, in thousandths."""
    density = [697, 774, 634, 608, 556, 403, 481, 437, 666, 243, 245, 343, 639, 657, 360, 593, 719]
    sugar = [460, 376, 264, 318, 215, 237, 149, 211, 91, 267, 57, 99, 161, 198, 370, 42, 103]
    X, good = np.array([density, sugar]).T / 1000, np.arange(17) < 8
    assert reference.best_split(X[:, :1], good) == pytest.approx((0, 0.360, 0.262439), abs=1e-6)
    assert reference.best_split(X, good) == pytest.approx((1, 0.103, 0.349294), abs=1e-6)


@pytest.mark.parametrize(
    ("digits", "most", "margin", "lost"),
    [
        (12, 99, 1e-9, []),
        (5, 99, 0, ["best_split"]),
        (12, 32, 0, ["best_split"]),
        (12, 99, 1e-4, ["best_split"]),
    ],
)
def test_rounded_thinned_and_lax_searches_lose_points(grader, digits, most, margin, lost):
    code = f"""
        def best_split(X, y):
            best, top = None, -2
            for j, x in enumerate(X.T):
                u = np.unique(x)
                for cut in ((u[:-1] + u[1:]) / 2)[:: max(1, len(u) // {most})]:
                    if (gain := information_gain(y, x <= cut)) > top + {margin}:
                        best, top = (j, round(cut, {digits}), gain), gain
            return best
    """
    result = grade_source(grader, "exercise3", reference_with("exercise3", code)).result
    assert [task.name for task in result.tasks if not task.passed] == lost
