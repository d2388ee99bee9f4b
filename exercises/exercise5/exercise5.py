"""Exercise 5: cross-validation. The statement is in README.md."""

from collections.abc import Callable

import numpy as np

Fold = tuple[np.ndarray, np.ndarray]  # (train, test), both arrays of row indices


class NearestNeighbour:
    """A model to try your code on: it gives the label of the nearest training row."""

    def fit(self, X, y):
        self.X, self.y = np.asarray(X), np.asarray(y)
        return self

    def predict(self, X):
        return self.y[[((self.X - row) ** 2).sum(axis=1).argmin() for row in np.asarray(X)]]


class NearestMean(NearestNeighbour):
    """Another: it gives the class whose mean is nearest."""

    def fit(self, X, y):
        X, y = np.asarray(X), np.asarray(y)
        return super().fit([X[y == label].mean(axis=0) for label in np.unique(y)], np.unique(y))


def holdout_split(n: int, n_test: int, rng: np.random.Generator) -> Fold:
    """A uniformly random `(train, test)` split of 0..n-1, with `n_test` indices in `test`."""
    raise NotImplementedError


def kfold_indices(n: int, k: int, rng: np.random.Generator | None = None) -> list[Fold]:
    """`k` pairs `(train, test)` whose test sets partition 0..n-1; ValueError unless 2 <= k <= n."""
    raise NotImplementedError


def cross_val_scores(
    make_model: Callable, X: np.ndarray, y: np.ndarray, folds: list[Fold]
) -> np.ndarray:
    """The accuracy on each fold, from a new model fitted on that fold's training rows."""
    raise NotImplementedError


def select_model(
    candidates: dict[str, Callable], X: np.ndarray, y: np.ndarray, folds: list[Fold]
) -> str:
    """The name of the candidate with the highest mean accuracy over the folds."""
    raise NotImplementedError


if __name__ == "__main__":
    print("5 training and 2 test rows:", holdout_split(7, 2, np.random.default_rng(0)))
    print("test sets of 3, 2 and 2 rows:", [test for _, test in kfold_indices(7, 3)])

    X = np.array([[0.0], [1.0], [3.0], [4.0], [9.0], [10.0], [12.0]])
    y = np.array(["a", "a", "b", "a", "b", "b", "b"])
    folds = [
        (np.array([1, 2, 4, 5]), np.array([0, 3, 6])),
        (np.array([0, 2, 3, 5, 6]), np.array([1, 4])),
        (np.array([0, 1, 3, 4, 6]), np.array([2, 5])),
    ]
    print("should be 0.667, 1, 0.5:", cross_val_scores(NearestNeighbour, X, y, folds))
    candidates = {"neighbour": NearestNeighbour, "mean": NearestMean}
    print("should be mean:", select_model(candidates, X, y, folds))
