"""Exercise 2: locally weighted regression. The statement is in README.md."""

import numpy as np


def gaussian_weights(X_train: np.ndarray, x: np.ndarray, tau: float) -> np.ndarray:
    """The weight of each training row for the query `x`, in shape `(n,)`, not normalised."""
    raise NotImplementedError


def weighted_least_squares(X: np.ndarray, y: np.ndarray, w: np.ndarray) -> np.ndarray:
    """The `theta`, of shape `(d,)`, with the least weighted squared error. `X` is used as given."""
    raise NotImplementedError


def lwr_predict(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, tau: float
) -> np.ndarray:
    """For each row of `X_test`, the value of its own local line, which has an intercept."""
    raise NotImplementedError


if __name__ == "__main__":
    inputs = np.array([[0.0], [1.0], [2.0], [3.0], [4.0]])
    squares = np.array([0.0, 1.0, 4.0, 9.0, 16.0])
    nearness = gaussian_weights(inputs, np.array([1.5]), 0.5)
    print("weights, should be 0.011, 0.607, 0.607, 0.011, 0.000:", nearness)
    with_ones = np.hstack([np.ones((5, 1)), inputs])
    print("theta, should be -1.964, 3.000:", weighted_least_squares(with_ones, squares, nearness))
    print("prediction, should be 2.536:", lwr_predict(inputs, squares, np.array([[1.5]]), 0.5))
