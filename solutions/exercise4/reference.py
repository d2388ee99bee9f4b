import numpy as np


def confusion_counts(y_true, y_pred, positive=1):
    real, called = np.asarray(y_true) == positive, np.asarray(y_pred) == positive
    cells = (real & called, ~real & called, real & ~called, ~real & ~called)
    return tuple(int(np.count_nonzero(cell)) for cell in cells)


def precision(y_true, y_pred, positive=1):
    tp, fp, _, _ = confusion_counts(y_true, y_pred, positive)
    return tp / (tp + fp) if tp + fp else 0.0


def recall(y_true, y_pred, positive=1):
    tp, _, fn, _ = confusion_counts(y_true, y_pred, positive)
    return tp / (tp + fn) if tp + fn else 0.0


def f1_score(y_true, y_pred, positive=1):
    p, r = precision(y_true, y_pred, positive), recall(y_true, y_pred, positive)
    return 2 * p * r / (p + r) if p + r else 0.0
