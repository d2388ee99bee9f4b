"""An epsilon in the logarithm and the denominator, single precision, and a margin for ties."""

import numpy as np


def entropy(labels):
    p = np.unique(labels, return_counts=True)[1] / (len(labels) + 1e-9)
    return np.float32(-np.sum(p * np.log2(p + 1e-9)))


def information_gain(labels, feature):
    after = sum(np.mean(feature == v) * entropy(labels[feature == v]) for v in np.unique(feature))
    return np.float32(max(entropy(labels) - after, 0))


def best_split(X, y):
    best = None
    for column in reversed(range(X.shape[1])):
        for value in np.unique(X[:, column]):
            left = X[:, column] <= value + 1e-9
            if left.all():
                continue
            gain = information_gain(y, left)
            if best is None or gain > best[2] + 1e-9:
                best = (column, value + 1e-9, gain)
    return best
