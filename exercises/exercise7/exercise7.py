"""Exercise 7: AdaBoost. The statement is in README.md."""

import numpy as np


def fit_stump(X: np.ndarray, y: np.ndarray, w: np.ndarray) -> tuple[int, float, int]:
    """The `(column, threshold, polarity)` with the lowest weighted error.

    It predicts `polarity` where `X[:, column] > threshold`, and `-polarity` elsewhere.
    """
    raise NotImplementedError


def learner_weight(error: float) -> float:
    """The say, alpha, of a stump with this weighted error. Finite and positive at error 0."""
    raise NotImplementedError


def update_weights(w: np.ndarray, alpha: float, y: np.ndarray, y_pred: np.ndarray) -> np.ndarray:
    """The next round's weights, as a new array that sums to 1."""
    raise NotImplementedError


class AdaBoost:
    """A weighted vote of stumps, for labels of +1 and -1."""

    def __init__(self, n_rounds: int = 50) -> None:
        self.n_rounds = n_rounds

    def fit(self, X: np.ndarray, y: np.ndarray) -> "AdaBoost":
        """Sets `stumps_` and `alphas_`, each with one entry a round, and returns `self`."""
        raise NotImplementedError

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The sign of the weighted vote for each row; either label where the vote is 0."""
        raise NotImplementedError


if __name__ == "__main__":
    places = np.arange(10.0).reshape(10, 1)
    signs = np.array([1, 1, 1, -1, -1, -1, 1, 1, 1, -1])
    print("first stump, such as (0, 2.5, -1):", fit_stump(places, signs, np.full(10, 0.1)))
    booster = AdaBoost(3).fit(places, signs)
    print("alphas, should be 0.4236, 0.6496, 0.7520:", booster.alphas_)
    print("rows wrong, should be 0:", np.sum(booster.predict(places) != signs))
