"""Exercise 12: logistic regression. The statement is in README.md."""

import numpy as np


def sigmoid(z: float | np.ndarray) -> float | np.ndarray:
    """The probability for each score, in the shape of `z`. Never NaN, however large the score."""
    raise NotImplementedError


def log_loss(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    """The mean log loss, for labels of 0 and 1. Always finite."""
    raise NotImplementedError


def log_loss_gradient(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float
) -> tuple[np.ndarray, float]:
    """`(dw, db)`: the derivatives of the mean log loss, with no penalty."""
    raise NotImplementedError


class LogisticClassifier:
    """Logistic regression with a ridge penalty, for any two labels."""

    def __init__(self, lam: float = 0.1) -> None:
        self.lam = lam

    def fit(self, X: np.ndarray, y: np.ndarray) -> "LogisticClassifier":
        """Sets `w_` and `b_`, and returns `self`."""
        raise NotImplementedError

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Each row's probability of the label that sorts last, in shape `(m,)`."""
        raise NotImplementedError

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The more probable label for each row."""
        raise NotImplementedError


if __name__ == "__main__":
    hours = np.array([[0.0], [1.0], [2.0], [3.0]])
    passed = np.array([0, 0, 1, 1])
    print("probabilities, should be 0, 0.5, 0.881:", sigmoid(np.array([-1000.0, 0.0, 2.0])))
    print("loss, should be 0.362:", log_loss(hours, passed, np.ones(1), -1.0))
    print("gradient, should be [-0.099], 0.095:", log_loss_gradient(hours, passed, np.ones(1), -1))
    fitted = LogisticClassifier(0.1).fit(hours, passed)
    print("fit, should be [1.08] and -1.62:", fitted.w_, fitted.b_)
    print("labels, should be 0, 0, 1, 1:", fitted.predict(hours))
