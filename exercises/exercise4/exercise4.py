"""Exercise 4: precision and recall. The statement is in README.md."""

import numpy as np


def confusion_counts(
    y_true: np.ndarray, y_pred: np.ndarray, positive: int | str = 1
) -> tuple[int, int, int, int]:
    """The counts `(tp, fp, fn, tn)`. Every label other than `positive` is negative."""
    raise NotImplementedError


def precision(y_true: np.ndarray, y_pred: np.ndarray, positive: int | str = 1) -> float:
    """The share of the predicted positives that are right; 0.0 if there are none."""
    raise NotImplementedError


def recall(y_true: np.ndarray, y_pred: np.ndarray, positive: int | str = 1) -> float:
    """The share of the real positives that were found; 0.0 if there are none."""
    raise NotImplementedError


def f1_score(y_true: np.ndarray, y_pred: np.ndarray, positive: int | str = 1) -> float:
    """The harmonic mean of precision and recall; 0.0 if both are 0."""
    raise NotImplementedError


if __name__ == "__main__":
    truth = np.array([1, 1, 1, 1, 1, 0, 0, 0, 0, 0])
    guesses = np.array([1, 1, 1, 0, 0, 1, 0, 0, 0, 0])
    print("counts, should be (3, 1, 2, 4):", confusion_counts(truth, guesses))
    print("precision, should be 0.75:", precision(truth, guesses))
    print("recall, should be 0.6:", recall(truth, guesses))
    print("F1, should be 0.667:", f1_score(truth, guesses))
