"""One-pass variance, a distance helper of its own, and every tie broken at random."""

import random
import statistics
from dataclasses import dataclass

import numpy as np


def standardize(X_train, X_test):
    Z_train, Z_test = X_train.copy(), X_test.copy()
    for j, values in enumerate(X_train.T):
        mean = values.mean()
        for Z in (Z_train, Z_test):
            Z[:, j] -= mean
            if len(set(values)) > 1:
                Z[:, j] /= np.sqrt(np.mean(values**2) - mean**2) + 1e-9
    return Z_train, Z_test


def distances_to(rows, point, p):
    return np.power(np.power(np.fabs(rows - point), p).sum(axis=1), 1.0 / p)


def minkowski_distances(A, B, p=2):
    return np.asmatrix([distances_to(B, a, p) for a in A])


@dataclass
class KNNClassifier:
    k: int = 3
    p: float = 2

    def fit(self, X, y):
        order = np.random.permutation(len(X))
        self.X, self.y = X[order], y[order]
        return self

    def predict(self, X):
        labels = []
        for point in X:
            nearest = distances_to(self.X, point, self.p).argsort()[: self.k]
            labels.append(random.choice(statistics.multimode(self.y[nearest].tolist())))
        return np.array(labels, dtype=float if self.y.dtype.kind == "i" else object)
