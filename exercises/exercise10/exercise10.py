"""Exercise 10: linear regression. The statement is in README.md."""

from collections.abc import Callable

import numpy as np


def empirical_risk(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    """The mean squared error of the linear model with weights `w` and intercept `b`."""
    raise NotImplementedError


def least_squares(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """The `(w, b)` with the lowest empirical risk. `X` has no column of ones."""
    raise NotImplementedError


def polynomial_features(x: np.ndarray, degree: int) -> np.ndarray:
    """The powers 1 to `degree` of each value, in shape `(n, degree)`."""
    raise NotImplementedError


def gradient_descent(
    gradient: Callable[[np.ndarray], np.ndarray],
    start: np.ndarray,
    learning_rate: float,
    tolerance: float = 1e-6,
    max_steps: int = 1000,
) -> np.ndarray:
    """The point where every entry of the gradient is within `tolerance` of 0, or steps ran out."""
    raise NotImplementedError


if __name__ == "__main__":
    places = np.array([0.0, 1.0, 2.0, 3.0])
    heights = np.array([1.0, 3.0, 2.0, 6.0])
    print("risk, should be 1.05:", empirical_risk(places[:, None], heights, np.array([1.4]), 0.9))
    print("line, should be [1.4] and 0.9:", least_squares(places[:, None], heights))
    print("powers, should end with 3, 9, 27:", polynomial_features(places, 3))
    print("minimum, should be near 3:", gradient_descent(lambda t: 2 * (t - 3), np.zeros(1), 0.25))
