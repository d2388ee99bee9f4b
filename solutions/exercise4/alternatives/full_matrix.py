"""The whole matrix of classes, collapsed to a named tuple; NaN turned into 0."""

from collections import namedtuple

import numpy as np

Counts = namedtuple("Counts", "tp fp fn tn")


def confusion_counts(truth, guesses, positive=1):
    classes, codes = np.unique(np.concatenate([[positive], truth, guesses]), return_inverse=True)
    matrix = np.zeros((len(classes), len(classes)), int)
    np.add.at(matrix, tuple(codes[1:].reshape(2, -1)), 1)
    k = codes[0]
    tp = matrix[k, k]
    fp, fn = matrix[:, k].sum() - tp, matrix[k].sum() - tp
    return Counts(tp, fp, fn, matrix.sum() - tp - fp - fn)


def precision(truth, guesses, positive=1):
    counts = confusion_counts(truth, guesses, positive)
    return np.nan_to_num(counts.tp / (counts.tp + counts.fp))


def recall(truth, guesses, positive=1):
    counts = confusion_counts(truth, guesses, positive)
    return np.nan_to_num(counts.tp / (counts.tp + counts.fn))


def f1_score(truth, guesses, positive=1):
    p, r = precision(truth, guesses, positive), recall(truth, guesses, positive)
    return np.where(p + r > 0, 2 * p * r / (p + r), 0.0)
