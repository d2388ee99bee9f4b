import numpy as np

from grader import agree, expect, points

# The positive label comes first. Some look alike once they are cut short or rounded.
LABELS = [
    [0, 1],
    [-1, 1],
    [2, 1, 0],
    [0, -2, 2, 1],
    [1_000_001, 1_000_000, 7],
    ["spam", "ham"],
    ["cat", "cats", "Cat", "c"],
    ["setosa 2", "setosa", "1"],
    ["1", "0", "01"],
]


def rows(random, tp, fp, fn, tn, labels=(1, 0)):
    """Shuffled rows with these counts. Negatives take turns, so some are taken for each other."""
    real = np.repeat([True, False, True, False], [tp, fp, fn, tn])
    called = np.repeat([True, True, False, False], [tp, fp, fn, tn])
    turn, others = np.arange(len(real)), len(labels) - 1
    y_true = np.where(real, 0, 1 + turn % others)
    y_pred = np.where(called, 0, 1 + turn // 2 % others)
    order = random.permutation(len(real))
    return tuple(np.array([labels[i] for i in y[order]]) for y in (y_true, y_pred))


def mixed(random, labels=(1, 0)):
    """Four different counts, so that no cell can stand in for another."""
    return rows(random, *random.choice(np.arange(4, 12), 4, replace=False), labels)


def by_default(random):
    cases = [mixed(random, labels) for labels in ([1, 0], [1, 0], [1, -1], [1, 2], [1, 0, 2, 3])]
    cases += [rows(random, 3, 4, 8, 2), rows(random, 131, 3, 20, 260)]
    return [*cases, rows(random, 1, 230, 210, 2)]  # scores under 0.005 are still not 0


def expect_any_positive(function, right, random):
    cases = [(*mixed(random, labels), labels[0]) for labels in LABELS]
    y_true, y_pred, _ = cases[2]
    agree(function, right, [*cases, (y_true, y_pred, 0), (y_true, y_pred, 1)])
    expect(function(y_true, y_pred, positive=2), right(y_true, y_pred, 2))
    expect(function(y_true, y_pred), right(y_true, y_pred))


def with_empty_cells(random):
    """Every way to leave some of the four cells empty; single rows; a label that never occurs."""
    filled = [[cells >> bit & 1 for bit in range(4)] for cells in range(1, 16)]
    cases = [rows(random, *random.randint(2, 5, 4) * cells) for cells in filled]
    cases += [rows(random, *cells) for cells in np.eye(4, dtype=int)]
    names = ["positive", "no", "n"]
    cases += [(*rows(random, *c, names), "positive") for c in ([0, 0, 2, 4], [0, 3, 0, 4])]
    return [*cases, (*mixed(random), 5), (*mixed(random, ["a", "b"]), "ab")]


@points("confusion_counts", 1)
def test_counts(student, reference, random):
    """The default positive label
    Unless told otherwise, 1 is positive and every other label is negative."""
    agree(student.confusion_counts, reference.confusion_counts, by_default(random))


@points("confusion_counts", 1)
def test_counts_for_any_label(student, reference, random):
    """Any positive label
    `positive` may be 0, negative or a string. All the other labels count as one class."""
    expect_any_positive(student.confusion_counts, reference.confusion_counts, random)


@points("confusion_counts", 0.5)
def test_counts_with_empty_cells(student, reference, random):
    """Empty cells
    A class may be missing from the truth, from the predictions or from both."""
    agree(student.confusion_counts, reference.confusion_counts, with_empty_cells(random))


@points("precision", 0.5)
def test_precision(student, reference, random):
    """Precision of the default label
    Precision is the share of the predicted positives that are right. By default, 1 is positive."""
    agree(student.precision, reference.precision, by_default(random))


@points("precision", 0.5)
def test_precision_for_any_label(student, reference, random):
    """Precision of any label
    `positive` may be 0, negative or a string, and must reach every helper that you call."""
    expect_any_positive(student.precision, reference.precision, random)


@points("precision", 0.25)
def test_precision_with_empty_cells(student, reference, random):
    """Precision when some counts are 0
    With nothing predicted positive, precision is 0.0. Other counts of 0 need no special care."""
    agree(student.precision, reference.precision, with_empty_cells(random))


@points("recall", 0.5)
def test_recall(student, reference, random):
    """Recall of the default label
    Recall is the share of the real positives that are found. By default, 1 is positive."""
    agree(student.recall, reference.recall, by_default(random))


@points("recall", 0.5)
def test_recall_for_any_label(student, reference, random):
    """Recall of any label
    `positive` may be 0, negative or a string, and must reach every helper that you call."""
    expect_any_positive(student.recall, reference.recall, random)


@points("recall", 0.25)
def test_recall_with_empty_cells(student, reference, random):
    """Recall when some counts are 0
    With nothing really positive, recall is 0.0. Other counts of 0 need no special care."""
    agree(student.recall, reference.recall, with_empty_cells(random))


@points("f1_score", 0.5)
def test_f1(student, reference, random):
    """F1 of the default label
    F1 is the harmonic mean of precision and recall. By default, 1 is positive."""
    agree(student.f1_score, reference.f1_score, by_default(random))


@points("f1_score", 0.5)
def test_f1_for_any_label(student, reference, random):
    """F1 of any label
    `positive` may be 0, negative or a string, and must reach every helper that you call."""
    expect_any_positive(student.f1_score, reference.f1_score, random)


@points("f1_score", 0.25)
def test_f1_with_empty_cells(student, reference, random):
    """F1 when some counts are 0
    With no true positives, F1 is 0.0. Other counts of 0 need no special care."""
    agree(student.f1_score, reference.f1_score, with_empty_cells(random))
