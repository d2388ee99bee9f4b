"""Exercise 3: entropy and information gain. The statement is in README.md."""

import numpy as np


def entropy(labels: np.ndarray) -> float:
    """The entropy of the labels in bits; 0 for an empty array."""
    raise NotImplementedError


def information_gain(labels: np.ndarray, feature: np.ndarray) -> float:
    """The bits gained by splitting the labels into one group per category of `feature`."""
    raise NotImplementedError


def best_split(X: np.ndarray, y: np.ndarray) -> tuple[int, float, float] | None:
    """The `(column, threshold, gain)` of the best split `X[:, column] <= threshold`.

    Both sides must hold a row, and the gain may be 0. None if every column is constant.
    """
    raise NotImplementedError


if __name__ == "__main__":
    colours = np.array(["R", "R", "B", "B", "R"])
    places = np.array([[1.0], [2.0], [3.0], [4.0], [5.0]])
    print("entropy, should be 0.971:", entropy(colours))
    print("gain, should be 0.420:", information_gain(colours, places[:, 0] <= 2))
    print("best split, such as (0, 2.5, 0.420):", best_split(places, colours))
