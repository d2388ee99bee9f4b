"""Exercise 1: k-nearest neighbours. The statement is in README.md."""

import numpy as np


def standardize(X_train: np.ndarray, X_test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`(Z_train, Z_test)`: both scaled by the training mean and population standard deviation.

    A column whose training values are all equal is only centred.
    """
    raise NotImplementedError


def minkowski_distances(A: np.ndarray, B: np.ndarray, p: float = 2) -> np.ndarray:
    """The distance from each row of `A` to each row of `B`, in shape `(len(A), len(B))`."""
    raise NotImplementedError


class KNNClassifier:
    """Predicts the commonest label among the `k` nearest training rows."""

    def __init__(self, k: int = 3, p: float = 2) -> None:
        self.k = k
        self.p = p

    def fit(self, X: np.ndarray, y: np.ndarray) -> "KNNClassifier":
        """Remembers the rows and their labels, in place of any earlier ones. Returns `self`."""
        raise NotImplementedError

    def predict(self, X: np.ndarray) -> np.ndarray:
        """One label for each row of `X`."""
        raise NotImplementedError


if __name__ == "__main__":
    fruit = np.array([[100.0, 7.0], [100.0, 9.0], [140.0, 7.0], [140.0, 9.0]])
    names = np.array(["lemon", "lemon", "apple", "lemon"])
    scaled_fruit, scaled_query = standardize(fruit, np.array([[140.0, 7.5]]))
    print("the scaled query, should be [[1, -0.5]]:", scaled_query)
    print("distances, should be [[2.06, 2.5, 0.5, 1.5]]:")
    print(minkowski_distances(scaled_query, scaled_fruit))
    for neighbours, right in ((1, "apple"), (3, "lemon")):
        classifier = KNNClassifier(neighbours).fit(scaled_fruit, names)
        print(f"k = {neighbours}, should be {right}:", classifier.predict(scaled_query))
