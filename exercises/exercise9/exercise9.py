"""Exercise 9: Bayes. The statement is in README.md."""

import numpy as np


def posterior(prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    """The probability of each hypothesis, given the evidence."""
    raise NotImplementedError


def binomial_pmf(n: int, p: float) -> np.ndarray:
    """The probabilities of 0, 1, ..., n successes in `n` trials."""
    raise NotImplementedError


def normal_approximation(n: int, p: float, low: int, high: int) -> float:
    """About the chance of `low` to `high` successes, with the continuity correction."""
    raise NotImplementedError


def lazy_log_scores(
    X_train: np.ndarray, y_train: np.ndarray, x: np.ndarray, alpha: float = 1.0
) -> np.ndarray:
    """The naive Bayes log score of each class, in sorted order, for the one query `x`."""
    raise NotImplementedError


class NaiveBayes:
    """Naive Bayes for categories, which does its counting in `fit`."""

    def __init__(self, alpha: float = 1.0):
        self.alpha = alpha

    def fit(self, X: np.ndarray, y: np.ndarray) -> "NaiveBayes":
        """Count what any query could need, and return `self`."""
        raise NotImplementedError

    def log_scores(self, X: np.ndarray) -> np.ndarray:
        """A row for each query, and a column for each class in sorted order."""
        raise NotImplementedError

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The label with the highest score, for each row."""
        raise NotImplementedError


if __name__ == "__main__":
    print("should be 0.154, 0.846:", posterior(np.array([0.01, 0.99]), np.array([0.9, 0.05])))
    print("should be 0.512, 0.384, 0.096, 0.008:", binomial_pmf(3, 0.2))
    print("should be 0.72867:", normal_approximation(100, 0.5, 45, 55))

    second = [0, 1, 1, 0, 0, 0, 1, 1, 2, 2, 2, 1, 1, 2, 2]
    rows = np.column_stack([np.repeat([1.0, 2.0, 3.0], 5), second])
    labels = np.array([-1, -1, 1, 1, -1, -1, -1, 1, 1, 1, 1, 1, 1, 1, -1])
    asked = np.array([[2.0, 0.0]])
    print("lazy, should be -2.826, -3.401:", lazy_log_scores(rows, labels, asked[0]))
    eager = NaiveBayes().fit(rows, labels)
    print("eager, should be the same:", eager.log_scores(asked))
    print("prediction, should be -1:", eager.predict(asked))
