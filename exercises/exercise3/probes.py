import itertools
import math

import numpy as np

from grader import as_indices, as_number, as_parts, probe

from .test_public import table

# Classes and categories first appear in sorted order, so every way of listing them agrees.
LABELS = [
    [0, 1],
    [0, 0, 1],
    [0, 1, 1, 1],
    [0, 0, 0, 1, 1],
    [0, 1, 1, 0, 1, 1, 1],
    [0, 0, 1, 0, 0, 0],
    [0, 1, 2],
    [0, 1, 2, 2],
    [0, 0, 0, 1, 1, 2],
    [0, 1, 1, 2, 1, 1, 2],
    [0, 0, 1, 2, 2, 2, 3],
    [0, 1, 1, 2, 3, 3, 3, 3, 4],
    [0, 0, 0],
    [1, 1],
    [0, 0, 1, 4],
    [-1, 0, 1, 1],
    ["a", "b", "b", "c"],
]
GROUPED = [
    ([0, 0, 1], [0, 1, 1]),
    ([0, 1, 0, 1, 1, 1, 1], [0, 0, 0, 1, 1, 0, 1]),
    ([0, 1, 0, 0, 1, 1, 1], [0, 0, 0, 0, 1, 1, 0]),
    ([0, 1, 2, 2, 0, 1, 2], [0, 0, 1, 1, 1, 0, 0]),
    ([0, 1, 0, 0, 1, 1, 2, 0], [0, 1, 1, 0, 1, 0, 1, 1]),
    ([0, 1, 0, 1, 1, 0, 0, 0, 1], [0, 0, 1, 1, 1, 2, 2, 2, 2]),
    ([0, 0, 1, 1, 2, 0, 2, 2], [0, 1, 1, 0, 2, 2, 2, 0]),
    ([0, 1, 1, 0, 2, 2, 1, 0, 0, 2], [0, 0, 0, 1, 1, 2, 2, 3, 3, 3]),
    ([0, 1, 0, 1, 1, 0, 0, 0, 1], [-1, -1, 0, 0, 0, 5, 5, 5, 5]),
    ([0, 1, 0, 1, 1, 0, 0, 0, 1], list("aabbbcccc")),
]
# No two splits tie for the best, under the right measure or under the usual wrong ones.
TABLES = [
    (table([4, 5, 3, 6, 2, 1, 7]), [1, 2, 0, 0, 0, 0, 1]),
    (table([2, 5, 3, 1, 7, 6, 4], [6, 2, 3, 5, 7, 1, 4]), [0, 2, 0, 0, 1, 1, 0]),
    (table([5, 1, 2, 4, 3, 6, 7], [2, 1, 4, 6, 7, 5, 3]), [0, 2, 0, 1, 1, 1, 0]),
    (
        table([4, 1, 3, 5, 7, 6, 2], [7, 2, 4, 1, 5, 6, 3], [1, 2, 5, 4, 6, 7, 3]),
        [0, 1, 0, 1, 0, 0, 2],
    ),
]
MIXED = [1, 3, 5, 2, 4, 6]
# Each table has one hard feature. Beside it: the best column, and the rows left of its split.
HARD_TABLES = [
    (table([1, 2, 3, 4, 5]), [0, 1, 1, 1, 1], 0, 1),
    (table([1, 2, 3, 4, 5]), [0, 0, 0, 0, 1], 0, 4),
    (table([0.1, 0.2, 0.3, 0.4, 0.5, 0.6]), [0, 0, 0, 1, 1, 1], 0, 3),
    (table([1, 2, 3, 4, 5, 90_000]), [0, 0, 0, 1, 1, 1], 0, 3),
    (table([2] * 6, [1, 2, 3, 4, 5, 6], MIXED), [0, 0, 0, 1, 1, 1], 1, 3),
    (table(*[MIXED] * 5, [1, 2, 3, 4, 5, 6]), [0, 0, 0, 1, 1, 1], 5, 3),
]
NO_GAIN = [
    (table([1, 1, 2, 2], [1, 2, 1, 2]), [0, 1, 1, 0]),
    (table([5, 5, 5, 5], [1, 1, 2, 2]), [0, 1, 1, 0]),
    (table([1, 2, 3, 4]), [1, 1, 1, 1]),
]


def same_mix(mix, left, right):
    """One split, with so many copies of the same labels on each side."""
    return table(np.repeat([1, 2], [left * len(mix), right * len(mix)])), np.array(
        list(mix * (left + right))
    )


def holds(fact):
    """NaN reads as a crash, so a second slip in a corner does not hide the main mistake."""
    return True if fact else math.nan


def sides(X, split):
    column, threshold, _ = as_parts(split, 3)
    (column,) = as_indices([column], X.shape[1])
    return [int(column), int(np.sum(X[:, column] <= as_number(threshold)))]


def sides_or_none(student, X, y):
    split = student.best_split(X, np.array(y))
    try:
        return sides(X, split)
    except AssertionError:
        return None


@probe("entropy", [*map(np.array, LABELS), np.empty(0, int)])
def entropy(student, labels):
    return as_number(student.entropy(labels))


@probe("information_gain", GROUPED)
def gain(student, labels, feature):
    return as_number(student.information_gain(np.array(labels), np.array(feature)))


@probe("best_split", TABLES)
def chosen_split(student, X, y):
    """Thresholds are 10 or more here, which tells them from columns, gains and positions."""
    parts = as_parts(student.best_split(10 * X, np.array(y)), 3)
    if type(parts[0]) is not int:
        return [[type(part) is int for part in parts], [part for part in parts if part < 10]]
    return sides(10 * X, parts) if parts[1] >= 10 else ["position", *parts[:2]]


@probe("best_split", [(scale * X, y) for X, y in TABLES for scale in (10, 30)])
def reported_gain(student, X, y):
    return min(as_number(as_parts(student.best_split(X, np.array(y)), 3)[2]), 10)


@probe("best_split", HARD_TABLES)
def finds_split(student, X, y, column, on_left):
    return holds(sides_or_none(student, X, y) == [column, on_left])


@probe("best_split", [[0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 1, 1]])
def repeats_stay_together(student, y):
    """Parting the repeated values would gain a whole bit. No real split does."""
    split = student.best_split(table([10, 10, 20, 20, 30, 30]), np.array(y))
    return holds(split is None or not math.isclose(as_parts(split)[2], 1, abs_tol=1e-5))


@probe("best_split", NO_GAIN)
def splits_without_gain(student, X, y):
    found = sides_or_none(student, X, y)
    return holds(found and 0 < found[1] < len(y))


@probe("best_split")
def survives_rounding(student):
    """Asks only code that splits when the gain is exactly 0, and these tables when it is high."""
    if not all(sides_or_none(student, X, y) for X, y in NO_GAIN):
        return True
    mixes = itertools.product(["ab", "abc", "aaab", "aabbc"], [(4, 1), (1, 5), (4, 5)])
    return holds(
        all(
            sides_or_none(student, X, y) or not sides_or_none(student, X, X[:, 0].astype(int))
            for X, y in (same_mix(mix, *copies) for mix, copies in mixes)
        )
    )


@probe("best_split", NO_GAIN[1:2])
def leaves_rows_on_the_right(student, X, y):
    found = sides_or_none(student, X, y)
    return holds(not found or found[1] < len(y))


@probe("best_split")
def none_when_constant(student):
    return holds(student.best_split(table([3, 3, 3], [4, 4, 4]), np.array([0, 1, 1])) is None)
