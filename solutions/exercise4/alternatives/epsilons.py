"""Dot products, float counts, single precision, and an epsilon in place of each guard."""

import numpy as np

EPSILON = 1e-9


def confusion_counts(y_true, y_pred, positive=1):
    t, p = (y_true == positive).astype(float), (y_pred == positive).astype(float)
    return t @ p, (1 - t) @ p, t @ (1 - p), (1 - t) @ (1 - p)


def precision(y_true, y_pred, positive=1):
    tp, fp, _, _ = confusion_counts(y_true, y_pred, positive)
    return np.float32(tp / (tp + fp + EPSILON))


def recall(y_true, y_pred, positive=1):
    tp, _, fn, _ = confusion_counts(y_true, y_pred, positive)
    return np.float32(tp / (tp + fn + EPSILON))


def f1_score(y_true, y_pred, positive=1):
    p, r = precision(y_true, y_pred, positive), recall(y_true, y_pred, positive)
    return 2 * p * r / (p + r + EPSILON)
