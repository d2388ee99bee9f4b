import numpy as np

from grader import agree, expect, points

from .test_public import (
    DIAGNOSES,
    expect_curves,
    expect_remedies,
    sample,
    shuffled,
    table,
)


@points("learning_curve", 1.5)
def test_uneven_folds(student, reference, random):
    """Several classes, features and folds
    Fit on the first rows of each fold. Score on those rows, and on the whole test set."""
    expect_curves(student, reference, *sample(random, [-3, 40, 7], 3, [11, 14, 13]), [4, 13, 24])


@points("learning_curve", 1)
def test_folds_as_given(student, reference, random):
    """Any labels, sizes and folds
    Labels may be words, a size may be 1, and a fold need not use every row."""
    X, y, folds = sample(random, ["a", "pear", "fig"], 2, [12, 17])
    partial = [
        (train[3:], test[:length]) for (train, test), length in zip(folds, (1, 11), strict=True)
    ]
    expect_curves(student, reference, X, y, partial, [1, 9])
    X, y, folds = sample(random, [10**9, 10**9 + 1], 1, [9, 7])
    expect_curves(student, reference, X * 100 - 50, y, folds[1:], [9])


@points("mean_and_spread", 0.5)
def test_any_table(student, reference, random):
    """Tables of any shape
    Summarise each row over its folds, with the population standard deviation."""
    cases = [table(random, *shape) for shape in [(5, 3), (4, 4), (2, 10)]]
    agree(student.mean_and_spread, reference.mean_and_spread, cases)


@points("mean_and_spread", 0.5)
def test_thin_tables(student, reference, random):
    """One size, one fold, and equal scores
    There is always one entry for each row. A single fold has a spread of 0."""
    cases = [table(random, 1, 4), table(random, 3, 1), np.array([[1.0, 1, 1], [0, 0, 0.75]])]
    agree(student.mean_and_spread, reference.mean_and_spread, cases)


@points("midpoint_and_gap", 0.5)
def test_any_curves(student, reference, random):
    """Curves of any length
    Use the mean of the last row of each table, even if an earlier row is better."""
    shapes = [(5, 3), (1, 4), (3, 1), (4, 4)]
    cases = [(table(random, *shape, low=0.8), table(random, *shape, high=0.7)) for shape in shapes]
    for train_scores, val_scores in cases:
        train_scores[0] -= 0.1
        val_scores[-1] -= 0.3
    agree(student.midpoint_and_gap, reference.midpoint_and_gap, cases)


@points("midpoint_and_gap", 0.5)
def test_curves_that_cross(student, reference, random):
    """Curves that meet or cross
    The gap is training minus validation, and keeps its sign."""
    low, high = table(random, 3, 5, high=0.7), table(random, 3, 5, low=0.8)
    agree(student.midpoint_and_gap, reference.midpoint_and_gap, [(low, high), (low, low)])


@points("diagnose", 0.5)
def test_default_thresholds(student, reference, random):
    """The default thresholds
    Judge the midpoint and the gap separately. A negative gap is not high variance."""
    midpoints = (random.uniform(0.3, 0.8), 0.8999, 0.9001, random.uniform(0.91, 0.94))
    gaps = (-0.1, 0.0, 0.0499, 0.0501, random.uniform(0.06, 0.12))
    agree(student.diagnose, reference.diagnose, [(m, gap) for m in midpoints for gap in gaps])


@points("diagnose", 0.5)
def test_given_thresholds(student, reference, random):
    """Thresholds that the caller gives
    Use `target` and `max_gap`. A value exactly at its threshold is no fault."""
    target, max_gap = random.randint(32, 52) / 64, random.randint(6, 12) / 64
    steps = (-1 / 64, 0, 1 / 64)
    cases = [(target + a, max_gap + b, target, max_gap) for a in steps for b in steps]
    agree(student.diagnose, reference.diagnose, [*cases, (0.93, 0.01, 0.97, 0.0)])
    expect(student.diagnose(0.85, 0.1, target=target), "high variance")
    expect(student.diagnose(0.85, 0.07, max_gap=max_gap), "high bias")


@points("remedies", 0.5)
def test_single_faults(student, reference, random):
    """High bias, and high variance
    Go through the whole table, and return only actions that were offered."""
    cases = [(fault, shuffled(random, count)) for count in (8, 4, 1) for fault in DIAGNOSES[:2]]
    expect_remedies(student, reference, cases)


@points("remedies", 0.5)
def test_both_or_neither(student, reference, random):
    """Both faults, neither, and nothing that helps
    A remedy must lower something that is high, and raise nothing that is high."""
    cases = [(fault, shuffled(random, count)) for count in (8, 3) for fault in DIAGNOSES[2:]]
    cases += [("high bias", ["bagging"]), ("both", ["bagging"]), ("high variance", [])]
    expect_remedies(student, reference, cases)
