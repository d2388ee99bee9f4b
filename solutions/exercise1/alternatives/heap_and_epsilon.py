"""Epsilons, single precision and generators. A tied vote is retried with a smaller k."""

import heapq
from collections import Counter

import numpy as np


def standardize(X_train, X_test):
    scale = np.sqrt(X_train.var(axis=0) + 1e-9)
    scale[np.ptp(X_train, axis=0) == 0] = 1
    for X in (X_train, X_test):
        yield ((X - X_train.mean(axis=0)) / scale).astype(np.float32)


def minkowski_distances(A, B, p=2):
    gaps = np.abs(A[:, None] - B)
    largest = gaps.max(axis=2, keepdims=True) + 1e-9
    return (largest[..., 0] * ((gaps / largest) ** p).sum(axis=2) ** (1 / p)).astype(np.float32)


class KNNClassifier:
    def __init__(self, k=3, p=2):
        self._k, self._p = k, p

    def fit(self, X, y):
        self._X, self._y = X.astype(np.float32), list(y)
        return self

    def predict(self, X):
        for query in X.astype(np.float32):
            powers = (np.abs(self._X - query).astype(float) ** self._p).sum(axis=1)
            rows = heapq.nsmallest(self._k, range(len(powers)), key=powers.__getitem__)
            while True:
                top = Counter(self._y[row] for row in rows).most_common(2)
                if len(top) == 1 or top[0][1] > top[1][1]:
                    break
                rows.pop()
            yield top[0][0]
