import numpy as np

from grader import agree, points


def pair(y_true, y_pred, *positive):
    return np.array(y_true), np.array(y_pred), *positive


def zeros_and_ones(random):
    return [
        pair([1, 1, 0], [1, 0, 0]),
        pair([1, 0, 0], [1, 1, 0]),
        pair([1, 1, 1, 1, 1, 0, 0, 0, 0, 0], [1, 1, 1, 0, 0, 1, 0, 0, 0, 0]),
        tuple(random.randint(0, 2, (2, 20))),
    ]


def other_labels(random):
    return [
        pair([0, 0, 1], [0, 1, 1], 0),
        pair([1, -1, -1, 1], [1, 1, -1, -1]),
        pair([0, 2, 1, 1, 2], [2, 1, 1, 2, 2]),
        pair(["cat", "dog", "cat", "bird"], ["cat", "bird", "dog", "cat"], "cat"),
        (*random.randint(0, 3, (2, 20)), 2),
    ]


def few_positives(random):
    return [
        pair([1, 0], [0, 0]),
        pair([0, 0], [1, 0]),
        pair([0], [0]),
        pair([1, 0], [0, 1]),
        pair([1, 1, 1, 0], [1, 0, 0, 1]),
        tuple(random.randint(0, 2, (2, 6))),
    ]


@points("confusion_counts", 0.75)
def test_counts(student, reference, random):
    """Labels 0 and 1"""
    agree(student.confusion_counts, reference.confusion_counts, zeros_and_ones(random))


@points("confusion_counts", 0.75)
def test_counts_of_other_labels(student, reference, random):
    """Other labels, and more than two classes"""
    agree(student.confusion_counts, reference.confusion_counts, other_labels(random))


@points("precision", 0.5)
def test_precision(student, reference, random):
    """Precision, for any positive label"""
    agree(student.precision, reference.precision, zeros_and_ones(random) + other_labels(random))


@points("precision", 0.25)
def test_precision_of_nothing(student, reference, random):
    """Few predicted positives, or none"""
    agree(student.precision, reference.precision, few_positives(random))


@points("recall", 0.5)
def test_recall(student, reference, random):
    """Recall, for any positive label"""
    agree(student.recall, reference.recall, zeros_and_ones(random) + other_labels(random))


@points("recall", 0.25)
def test_recall_of_nothing(student, reference, random):
    """Few real positives, or none"""
    agree(student.recall, reference.recall, few_positives(random))


@points("f1_score", 0.5)
def test_f1(student, reference, random):
    """F1, for any positive label"""
    agree(student.f1_score, reference.f1_score, zeros_and_ones(random) + other_labels(random))


@points("f1_score", 0.25)
def test_f1_of_nothing(student, reference, random):
    """Few true positives, or none"""
    agree(student.f1_score, reference.f1_score, few_positives(random))
