"""Exercise 13: Support vector machines. The statement is in README.md."""

import numpy as np


def margin(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    """The distance from the boundary to the worst-placed row; negative on the wrong side."""
    raise NotImplementedError


def hinge_loss(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    """The mean hinge loss of the rows, with no penalty on `w`."""
    raise NotImplementedError


class LinearSVM:
    """Minimises half the squared length of `w`, plus `C` times the sum of the hinge losses."""

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def fit(self, X: np.ndarray, y: np.ndarray) -> "LinearSVM":
        """Sets `w_`, of shape `(d,)`, and the number `b_`, and returns `self`."""
        raise NotImplementedError

    def predict(self, X: np.ndarray) -> np.ndarray:
        """+1 or -1 for each row: the sign of its score, and either label where that is 0."""
        raise NotImplementedError


def support_vectors(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, tol: float = 0.001
) -> np.ndarray:
    """The indices of the rows whose label times score is at most `1 + tol`."""
    raise NotImplementedError


def lazy_scores(
    X_support: np.ndarray,
    y_support: np.ndarray,
    alphas: np.ndarray,
    b: float,
    X: np.ndarray,
    gamma: float | None = None,
) -> np.ndarray:
    """The score of each row of `X`: by the dot product, or the Gaussian kernel with `gamma`."""
    raise NotImplementedError


if __name__ == "__main__":
    corners, sides = np.array([[3.0, 3.0], [4.0, 3.0], [1.0, 1.0]]), np.array([1, 1, -1])
    halves = np.array([0.5, 0.5])
    print("margin, should be 1.414:", margin(corners, sides, halves, -2.0))
    print("hinge loss, should be 0:", hinge_loss(corners, sides, halves, -2.0))
    machine = LinearSVM().fit(corners, sides)
    print("w and b, should be 0.5, 0.5 and -2:", machine.w_, machine.b_)
    print("support vectors, should be 0 and 2:", support_vectors(corners, sides, halves, -2.0))
    kept = corners[::2], sides[::2], np.array([0.25, 0.25])
    print("lazy score, should be 1:", lazy_scores(*kept, -2.0, np.array([[4.0, 2.0]])))
