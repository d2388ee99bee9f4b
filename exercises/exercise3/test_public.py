import numpy as np

from grader import agree, as_indices, as_number, as_parts, expect, points, require


def expect_best_split(student, reference, X, y):
    """Any split passes that reaches the highest gain and reports it."""
    column, threshold, gain = as_parts(student.best_split(X, y), 3)
    (column,) = as_indices([column], X.shape[1], what="the column")
    left = X[:, column] <= as_number(threshold, what="the threshold")
    require(0 < left.sum() < len(y), "One side of this split is empty.")
    gains = reference.split_gains(X, y)
    best = max(gains.values())
    expect(gains[column, left.sum()], best, "Another split gains more.", what="this split's gain")
    expect(gain, best, "The split is right, but its gain is not.", what="the gain")


@points("entropy", 1)
def test_two_classes(student, reference, random):
    """Two classes"""
    cases = [np.array([0, 1]), np.array([0, 0, 1]), random.randint(0, 2, 25)]
    agree(student.entropy, reference.entropy, cases)


@points("information_gain", 1)
def test_two_groups(student, reference, random):
    """A feature with two categories"""
    cases = [(np.array([0, 0, 1]), np.array([0, 1, 1])), tuple(random.randint(0, 2, (2, 25)))]
    agree(student.information_gain, reference.information_gain, cases)


@points("best_split", 1)
def test_one_column(student, reference, random):
    """One column"""
    expect_best_split(student, reference, np.array([[1.0], [2.0], [3.0]]), np.array([0, 0, 1]))
    expect_best_split(student, reference, random.rand(12, 1).round(2), random.randint(0, 2, 12))
