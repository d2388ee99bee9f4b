"""Exercise 3: entropy and information gain. The statement is in README.md."""

import numpy as np


def entropy(labels: np.ndarray) -> float:
    """The entropy of the labels in bits; 0 for an empty array."""
    raise NotImplementedError


def information_gain(labels: np.ndarray, feature: np.ndarray) -> float:
    """The bits gained by splitting the labels into one group per category of `feature`."""
    raise NotImplementedError


def best_split(X: np.ndarray, y: np.ndarray) -> tuple[int, float, float] | None:
    """The best `(column, threshold, gain)`, or None if every column is constant."""
    raise NotImplementedError


if __name__ == "__main__":
    labels = np.array(["R", "R", "B", "B", "R"])
    print("entropy, should be 0.971:", entropy(labels))
