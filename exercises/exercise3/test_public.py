import numpy as np

from grader import agree, as_indices, as_number, as_parts, expect, points, require

TOLERANCE = 1e-6
COLOURS = np.array(["red", "blue", "green", "grey"])


def table(*columns):
    return np.array(columns, float).T.copy()


def expect_best_splits(student, reference, cases):
    """Any split passes that reaches the highest gain and reports it."""
    for (X, y), result in zip(cases, student.best_split.each(cases), strict=True):
        right, gains = reference.best_split(X, y), reference.split_gains(X, y)
        if right is None:
            expect(result, None, "Every column is constant, so there is no split.")
            continue
        require(result is not None, "A column is not constant, so it can be split.", expected=right)
        column, threshold, gain = as_parts(result, 3)
        (column,) = as_indices([column], X.shape[1], what="the column")
        on_left = int(np.sum(X[:, column] <= as_number(threshold, what="the threshold")))
        require(0 < on_left < len(y), "One side of this split is empty.", expected=right)
        reached = gains[column][on_left]
        message = f"This split gains {reached:.4f}, and the best gains {right[2]:.4f}."
        require(reached >= right[2] - TOLERANCE, message, expected=right)
        expect(gain, reached, "The split is right, but its gain is not.", what="the gain")


@points("entropy", 0.5)
def test_two_classes(student, reference, random):
    """Two classes"""
    cases = [np.array([0, 1]), np.array([0, 0, 1]), random.randint(0, 2, 25)]
    agree(student.entropy, reference.entropy, cases)


@points("entropy", 0.5)
def test_other_labels(student, reference, random):
    """Three classes, one class, no labels, and labels that are not 0 and 1"""
    cases = [[0, 1, 2, 2], [1, 1], np.empty(0, int), [-1, 1, 1], ["R", "R", "B", "B", "R"]]
    agree(student.entropy, reference.entropy, [*map(np.array, cases), random.choice(COLOURS, 12)])


@points("information_gain", 0.5)
def test_two_groups(student, reference, random):
    """A feature with two categories"""
    cases = [
        (np.array([0, 0, 1]), np.array([0, 1, 1])),
        (np.array([0, 0, 0, 1, 1]), np.array([0, 0, 1, 0, 1])),
        tuple(random.randint(0, 2, (2, 25))),
    ]
    agree(student.information_gain, reference.information_gain, cases)


@points("information_gain", 0.5)
def test_more_groups(student, reference, random):
    """More categories, and categories with names"""
    cases = [
        (np.array([0, 1, 0, 1, 1]), np.array([0, 1, 2, 2, 2])),
        (np.array(["no", "yes", "no", "no"]), np.array(["sun", "rain", "rain", "fog"])),
        (random.randint(0, 3, 14), random.choice(COLOURS, 14)),
    ]
    agree(student.information_gain, reference.information_gain, cases)


@points("best_split", 0.5)
def test_one_column(student, reference, random):
    """One column"""
    cases = [
        (table([1, 2, 3]), np.array([0, 0, 1])),
        (table([0.4, 0.1, 0.9, 0.2, 0.3]), np.array([1, 0, 0, 0, 1])),
        (table([1, 1, 1, 2]), np.array([0, 0, 1, 1])),
        (random.rand(10, 1).round(2), random.randint(0, 2, 10)),
    ]
    expect_best_splits(student, reference, cases)


@points("best_split", 0.5)
def test_three_columns(student, reference, random):
    """The best of three columns"""
    cases = [
        (table([1, 2, 3, 4], [5, 8, 6, 7], [1, 1, 2, 2]), np.array([0, 1, 0, 1])),
        (table([2, 1, 3, 4], [1, 1, 2, 2], [8, 5, 6, 7]), np.array([1, 0, 0, 0])),
        (random.randint(-3, 3, (10, 3)) / 2, random.randint(0, 3, 10)),
    ]
    expect_best_splits(student, reference, cases)


@points("best_split", 0.5)
def test_nothing_to_gain(student, reference, random):
    """Splits that gain nothing, and constant columns"""
    cases = [
        (table([0, 0, 1, 1], [0, 1, 0, 1]), np.array([0, 1, 1, 0])),
        (table([3, 3]), np.array([0, 1])),
        (table([3, 3, 3], [1, 2, 2]), np.array([1, 1, 1])),
        (table([7] * 6, random.rand(6).round(2)), random.randint(0, 2, 6)),
    ]
    expect_best_splits(student, reference, cases)
