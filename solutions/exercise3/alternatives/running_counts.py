"""Vectorised: a table of counts for the gain, and running counts for the splits."""

import numpy as np


def one_hot(values):
    return values[:, None] == np.unique(values)


def entropies(counts):
    p = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return -(p * np.log2(np.where(p > 0, p, 1))).sum(axis=-1)


def entropy(labels):
    return entropies(one_hot(labels).sum(axis=0))


def information_gain(labels, feature):
    counts = one_hot(feature).T.astype(int) @ one_hot(labels)
    return entropy(labels) - np.average(entropies(counts), weights=counts.sum(axis=1))


def best_split(X, y):
    order = X.argsort(axis=0)
    values = np.take_along_axis(X, order, axis=0)
    is_gap = np.diff(values, axis=0) > 0
    if not is_gap.any():
        return None
    running = one_hot(y)[order].cumsum(axis=0)
    left, right = running[:-1], running[-1] - running[:-1]
    after = (left.sum(-1) * entropies(left) + right.sum(-1) * entropies(right)) / len(y)
    gains = np.where(is_gap, entropy(y) - after, -np.inf)
    row, column = np.unravel_index(gains.argmax(), gains.shape)
    return column, values[row : row + 2, column].mean(), gains[row, column]
