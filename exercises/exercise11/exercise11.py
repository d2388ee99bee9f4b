"""Exercise 11: regularisation. The statement is in README.md."""

import numpy as np


def lp_norm(w: np.ndarray, p: int) -> float:
    """The L0, L1 or L2 norm of `w`."""
    raise NotImplementedError


def structural_risk(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, lam: float, p: int
) -> float:
    """The mean squared error, plus `lam` times the L0, L1 or squared L2 norm of `w`."""
    raise NotImplementedError


def ridge(X: np.ndarray, y: np.ndarray, lam: float) -> tuple[np.ndarray, float]:
    """The `(w, b)` with the lowest structural risk for `p = 2`."""
    raise NotImplementedError


def lasso(X: np.ndarray, y: np.ndarray, lam: float) -> tuple[np.ndarray, float]:
    """The `(w, b)` with the lowest structural risk for `p = 1`, by coordinate descent."""
    raise NotImplementedError


def prior_strength(prior: str, scale: float, sigma: float, n: int) -> float:
    """The `lam` of a "gaussian" or "laplace" prior, with `n` rows and noise `sigma`."""
    raise NotImplementedError


if __name__ == "__main__":
    corners = np.array([[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]])
    heights = np.array([8.5, 7.5, 2.5, 1.5])
    print("norms, should be 2, 7, 5:", [lp_norm(np.array([3.0, 0.0, -4.0]), k) for k in (0, 1, 2)])
    print("risk, should be 5.25:", structural_risk(corners, heights, np.array([2.0, 0.0]), 5, 2, 1))
    print("ridge, should be [1, 0.167] and 5:", ridge(corners, heights, 2.0))
    print("lasso, should be [2, 0] and 5:", lasso(corners, heights, 2.0))
    print("lam, should be 2:", prior_strength("laplace", 2.25, 3.0, 4))
