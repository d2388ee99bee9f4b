"""Exercise 8: learning curves. The statement is in README.md."""

from collections.abc import Callable

import numpy as np

Fold = tuple[np.ndarray, np.ndarray]  # (train, test), both arrays of row indices


class NearestMean:
    """A model to try your code on: it gives the class whose mean is nearest."""

    def fit(self, X, y):
        X, y = np.asarray(X), np.asarray(y)
        self.classes = np.unique(y)
        self.means = np.array([X[y == label].mean(axis=0) for label in self.classes])
        return self

    def predict(self, X):
        offsets = np.asarray(X)[:, None] - self.means
        return self.classes[(offsets**2).sum(axis=2).argmin(axis=1)]


def learning_curve(
    make_model: Callable, X: np.ndarray, y: np.ndarray, folds: list[Fold], sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`(train_scores, val_scores)`: accuracies, with a row for each size and a column a fold."""
    raise NotImplementedError


def mean_and_spread(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the population standard deviation of each row."""
    raise NotImplementedError


def midpoint_and_gap(train_scores: np.ndarray, val_scores: np.ndarray) -> tuple[float, float]:
    """Halfway between the ends of the two mean curves, and training minus validation there."""
    raise NotImplementedError


def diagnose(midpoint: float, gap: float, target: float = 0.9, max_gap: float = 0.05) -> str:
    """One of "high bias", "high variance", "both" and "neither"."""
    raise NotImplementedError


def remedies(diagnosis: str, actions: list[str]) -> list[str]:
    """Those of `actions` that lower something that is high, and raise nothing that is high."""
    raise NotImplementedError


if __name__ == "__main__":
    inputs = np.array([[0.0], [3.0], [4.0], [11.0], [2.0], [10.0], [6.0], [8.0]])
    labels = np.array(["a", "b"] * 4)
    halves = [(np.arange(4), np.arange(4, 8)), (np.arange(4, 8), np.arange(4))]
    tables = learning_curve(NearestMean, inputs, labels, halves, np.array([2, 4]))
    print("should be [[1, 1], [0.75, 1]] and [[0.5, 0.75], [0.75, 0.75]]:", tables)
    print("should be [1, 0.875] and [0, 0.125]:", mean_and_spread(tables[0]))
    print("should be 0.8125 and 0.125:", midpoint_and_gap(*tables))
    print("should be both:", diagnose(0.8125, 0.125))
    print("should be more rows:", remedies("both", ["more rows", "more features"]))
