from collections import Counter

import numpy as np


def standardize(X_train, X_test):
    mean = X_train.mean(axis=0)
    constant = (X_train == X_train[0]).all(axis=0)
    scale = np.where(constant, 1.0, X_train.std(axis=0))
    return (X_train - mean) / scale, (X_test - mean) / scale


def minkowski_distances(A, B, p=2):
    gaps = np.abs(np.asarray(A, float)[:, None] - np.asarray(B, float))
    return (gaps**p).sum(axis=2) ** (1 / p)


class KNNClassifier:
    def __init__(self, k=3, p=2):
        self.k = k
        self.p = p

    def fit(self, X, y):
        self.X_ = np.array(X)
        self.y_ = np.array(y)
        return self

    def predict(self, X):
        nearest = np.argsort(minkowski_distances(X, self.X_, self.p))[:, : self.k]
        ballots = self.y_[nearest].tolist()
        return np.array([Counter(ballot).most_common(1)[0][0] for ballot in ballots])
