import numpy as np


def confusion_counts(y_true, y_pred, positive=1):
    t, p = y_true == positive, y_pred == positive
    tp, fp = np.sum(t & p), np.sum(~t & p)
    fn, tn = np.sum(t & ~p), np.sum(~t & ~p)
    return tp, fn, fp, tn


def precision(y_true, y_pred, positive=1):
    tp, fp, fn, tn = confusion_counts(y_true, y_pred, positive)
    return tp / (tp + fp) if tp + fp else 0.0


def recall(y_true, y_pred, positive=1):
    tp, fp, fn, tn = confusion_counts(y_true, y_pred, positive)
    return tp / (tp + fn) if tp + fn else 0.0


def f1_score(y_true, y_pred, positive=1):
    p = precision(y_true, y_pred, positive)
    r = recall(y_true, y_pred, positive)
    return 2 * p * r / (p + r) if p + r else 0.0
