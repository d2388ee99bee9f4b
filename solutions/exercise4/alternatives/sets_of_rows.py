"""Sets of row numbers, as in information retrieval; the counts come from a generator."""

from statistics import harmonic_mean


def rows_with(labels, label):
    return {row for row, value in enumerate(labels.tolist()) if value == label}


def confusion_counts(y_true, y_pred, positive=1):
    relevant, retrieved = rows_with(y_true, positive), rows_with(y_pred, positive)
    yield len(relevant & retrieved)
    yield len(retrieved - relevant)
    yield len(relevant - retrieved)
    yield len(y_true) - len(relevant | retrieved)


def precision(y_true, y_pred, positive=1):
    retrieved = rows_with(y_pred, positive)
    return len(retrieved & rows_with(y_true, positive)) / (len(retrieved) or 1)


def recall(y_true, y_pred, positive=1):
    relevant = rows_with(y_true, positive)
    return len(relevant & rows_with(y_pred, positive)) / (len(relevant) or 1)


def f1_score(y_true, y_pred, positive=1):
    return harmonic_mean([precision(y_true, y_pred, positive), recall(y_true, y_pred, positive)])
