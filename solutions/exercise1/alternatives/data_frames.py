"""pandas objects in and out. Ties go to the last row and the largest label."""

import numpy as np
import pandas as pd


def standardize(X_train, X_test):
    train, test = pd.DataFrame(X_train), pd.DataFrame(X_test)
    deviation = train.std(ddof=0).where(train.nunique() > 1, 1.0)
    return (train - train.mean()) / deviation, (test - train.mean()) / deviation


def minkowski_distances(A, B, p=2):
    return pd.DataFrame({j: (abs(A - b) ** p).sum(axis=1) ** (1 / p) for j, b in enumerate(B)})


class KNNClassifier:
    def __init__(self, k=3, p=2):
        self.k, self.p = k, p

    def fit(self, X, y):
        self.X, self.y = X[::-1], y[::-1]
        return self

    def predict(self, X):
        ranks = minkowski_distances(X, self.X, self.p).rank(axis=1, method="first")
        votes = (ranks <= self.k).T.groupby(self.y).sum().sort_index(ascending=False)
        return pd.Series(np.asarray(votes.idxmax()), name="label")
