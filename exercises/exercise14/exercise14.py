"""Exercise 14: Trees, forests and gradient boosting. The statement is in README.md.

A leaf is `{"value": v}`. A split has the keys "column", "threshold", "left" and "right".
"""

import numpy as np


def gini_split(X: np.ndarray, y: np.ndarray, min_leaf: int = 1) -> tuple[int, float] | None:
    """The cheapest `(column, threshold)` with `min_leaf` rows on each side, or None."""
    raise NotImplementedError


def tree_predict(tree: dict, X: np.ndarray) -> np.ndarray:
    """The value of the leaf that each row reaches. A row on a threshold goes left."""
    raise NotImplementedError


def grow_tree(
    X: np.ndarray, y: np.ndarray, max_depth: int | None = None, min_leaf: int = 1
) -> dict:
    """A classification tree. A leaf holds the commonest label of its rows."""
    raise NotImplementedError


class RandomForest:
    """Trees on bootstrap samples, in which each node sees only `n_features` random columns."""

    def __init__(
        self, n_trees: int, n_features: int, rng: np.random.Generator, max_depth: int | None = None
    ) -> None:
        self.n_trees = n_trees
        self.n_features = n_features
        self.rng = rng
        self.max_depth = max_depth

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForest":
        """Sets `samples_` and `trees_`, each with one entry a tree, and returns `self`."""
        raise NotImplementedError

    def predict(self, X: np.ndarray) -> np.ndarray:
        """For each row, the label that the most trees give it."""
        raise NotImplementedError


def grow_regression_tree(X: np.ndarray, y: np.ndarray, max_depth: int) -> dict:
    """A tree that splits by squared error. A leaf holds the mean of its rows' `y`."""
    raise NotImplementedError


class GradientBoosting:
    """Regression trees, each grown on the residuals that the ones before it leave."""

    def __init__(self, n_rounds: int = 20, rate: float = 0.1, max_depth: int = 2) -> None:
        self.n_rounds = n_rounds
        self.rate = rate
        self.max_depth = max_depth

    def fit(self, X: np.ndarray, y: np.ndarray) -> "GradientBoosting":
        """Sets `start_` and `trees_`, and returns `self`."""
        raise NotImplementedError

    def predict(self, X: np.ndarray) -> np.ndarray:
        """For each row, `start_` plus `rate` times the sum of the trees' values."""
        raise NotImplementedError


if __name__ == "__main__":
    places, letters = np.arange(1.0, 7.0).reshape(6, 1), np.array(list("aabbba"))
    print("best split, such as (0, 2.5):", gini_split(places, letters))
    print("should be a a b b b b:", tree_predict(grow_tree(places, letters, 1), places))
    forest = RandomForest(25, 1, np.random.default_rng(0)).fit(places, letters)
    print("most likely a a b b b a:", forest.predict(places))
    booster = GradientBoosting(2, 0.5, 1).fit(places, np.array([1.0, 3, 8, 10, 10, 16]))
    print("should be 4.35, 4.35, 8.85, 8.85, 8.85, 12.75:", booster.predict(places))
