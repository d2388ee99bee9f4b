"""Exercise 6: the bagging sampler. The statement is in README.md."""

from collections.abc import Callable

import numpy as np


class NearestNeighbour:
    """A model to try your code on: it gives the label of the nearest training row."""

    def fit(self, X, y):
        self.rows, self.labels = np.asarray(X), np.asarray(y)
        return self

    def predict(self, X):
        return self.labels[[np.linalg.norm(self.rows - x, axis=1).argmin() for x in np.asarray(X)]]


def bootstrap_indices(n: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """`size` indices drawn uniformly, with replacement, from 0..n-1."""
    raise NotImplementedError


def out_of_bag(n: int, indices: np.ndarray) -> np.ndarray:
    """Each index from 0..n-1 that is not in `indices`, once, in any order."""
    raise NotImplementedError


def majority_vote(predictions: np.ndarray) -> np.ndarray:
    """The commonest label in each column of an array of shape `(n_models, m)`."""
    raise NotImplementedError


def bagging_predict(
    make_model: Callable,
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
    n_models: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """The vote on `X_test` of `n_models` new models, each fitted on its own bootstrap sample."""
    raise NotImplementedError


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    bags = [set(bootstrap_indices(1000, 700, rng)) for _ in range(3)]
    print("distinct rows, about 503 each:", [len(bag) for bag in bags])
    print("in the first two, about 254:", len(bags[0] & bags[1]))
    print("should be 1 and 4:", out_of_bag(5, np.array([3, 0, 3, 2, 0])))

    votes = np.array([["cat", "dog", "ox"], ["cat", "ox", "dog"], ["dog", "ox", "dog"]])
    print("should be cat, ox, dog:", majority_vote(votes))

    X, y = np.arange(10.0).reshape(10, 1), np.repeat(["low", "high"], 5)
    queries = np.array([[0.2], [8.6]])
    print("should be low, high:", bagging_predict(NearestNeighbour, X, y, queries, 25, rng))
