"""The counts as a labelled Series."""

import pandas as pd


def confusion_counts(y_true, y_pred, positive=1):
    names = pd.Series((y_true == positive) + 2 * (y_pred == positive)).map(
        {3: "tp", 2: "fp", 1: "fn", 0: "tn"}
    )
    return names.value_counts().reindex(["tp", "fp", "fn", "tn"], fill_value=0)


def precision(y_true, y_pred, positive=1):
    c = confusion_counts(y_true, y_pred, positive)
    return c.tp / (c.tp + c.fp) if c.tp else 0.0


def recall(y_true, y_pred, positive=1):
    c = confusion_counts(y_true, y_pred, positive)
    return c.tp / (c.tp + c.fn) if c.tp else 0.0


def f1_score(y_true, y_pred, positive=1):
    c = confusion_counts(y_true, y_pred, positive)
    return c.tp / (c.tp + (c.fp + c.fn) / 2) if c.tp else 0.0
