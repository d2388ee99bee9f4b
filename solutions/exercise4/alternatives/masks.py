"""Masks and means; no task calls another."""

import numpy as np


def confusion_counts(y_true, y_pred, positive=1):
    return np.bincount(2 * (y_pred != positive) + (y_true != positive), minlength=4)


def precision(y_true, y_pred, positive=1):
    behind_alarms = y_true[y_pred == positive]
    return np.mean(behind_alarms == positive) if behind_alarms.size else 0.0


def recall(y_true, y_pred, positive=1):
    for_positives = y_pred[y_true == positive]
    return np.mean(for_positives == positive) if for_positives.size else 0.0


def f1_score(y_true, y_pred, positive=1):
    real, called = y_true == positive, y_pred == positive
    return 2 * np.sum(real & called) / max(real.sum() + called.sum(), 1)
