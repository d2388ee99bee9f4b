"""The clamped Euclidean shortcut, `np.isclose`, a partition and a table of votes."""

import numpy as np


def standardize(X_train, X_test):
    mean, deviation = np.mean(X_train, 0), np.std(X_train, 0)
    deviation[np.isclose(deviation, 0)] = 1
    return (X_train - mean) / deviation, (X_test - mean) / deviation


def minkowski_distances(A, B, p=2):
    if p == 2:
        squares = np.einsum("ij,ij->i", A, A)[:, None] + np.sum(B * B, axis=1) - 2 * A @ B.T
        return np.sqrt(np.maximum(squares, 1e-12))
    return np.linalg.norm(A[:, np.newaxis] - B[np.newaxis], ord=p, axis=-1)


class KNNClassifier:
    def __init__(self, k=3, p=2):
        self.k, self.p = k, p

    def fit(self, X, y):
        self.X = X
        self.classes, self.codes = np.unique(y, return_inverse=True)
        return self

    def predict(self, X):
        distances = minkowski_distances(X, self.X, p=self.p)
        nearest = np.argpartition(distances, self.k - 1, axis=1)[:, : self.k]
        votes = np.eye(len(self.classes))[self.codes[nearest]].sum(axis=1)
        return self.classes[votes.argmax(axis=1)]
