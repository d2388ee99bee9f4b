"""Nats turned into bits; the split that leaves the least entropy, yielded by a generator."""

import numpy as np


def entropy(labels):
    if labels.size == 0:
        return 0.0
    codes = np.unique(labels, return_inverse=True)[1]
    return -np.log(np.bincount(codes)[codes] / labels.size).mean() / np.log(2)


def information_gain(labels, feature):
    order = np.argsort(feature)
    starts = np.unique(feature[order], return_index=True)[1]
    groups = np.split(labels[order], starts[1:])
    return entropy(labels) - np.dot([g.size / labels.size for g in groups], [*map(entropy, groups)])


def best_split(X, y):
    options = []
    for j in range(X.shape[1]):
        for cut in X[:, j]:
            left, right = y[X[:, j] <= cut], y[X[:, j] > cut]
            if right.size:
                options.append((left.size * entropy(left) + right.size * entropy(right), j, cut))
    if not options:
        return None
    left_over, j, cut = min(options)
    return iter((j, cut, entropy(y) - left_over / y.size))
