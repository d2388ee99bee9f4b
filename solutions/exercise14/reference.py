from collections import Counter

import numpy as np


def cheapest_split(X, targets, min_leaf):
    """By the squared error of `targets`, which has a row for each row of X."""
    values = np.sort(X, axis=0)
    n_left = np.arange(1, len(X))[:, None]
    n_right = len(X) - n_left
    allowed = (values[:-1] < values[1:]) & (np.minimum(n_left, n_right) >= min_leaf)
    if not allowed.any():
        return None
    sums = targets[X.argsort(axis=0)].cumsum(axis=0)
    left, right = sums[:-1], sums[-1] - sums[:-1]
    # The squared error is a constant less this.
    explained = (left**2).sum(axis=2) / n_left + (right**2).sum(axis=2) / n_right
    row, column = divmod(int(np.where(allowed, explained, -np.inf).argmax()), X.shape[1])
    return column, float(values[row, column] + values[row + 1, column]) / 2


def gini_split(X, y, min_leaf=1):
    """The Gini cost is the squared error of the labels, coded as one column for each class."""
    X, y = np.asarray(X), np.asarray(y)
    return cheapest_split(X, y[:, None] == sorted(set(y.tolist())), min_leaf)


def tree_predict(tree, X):
    def answer(node, row):
        while "value" not in node:
            node = node["left" if row[node["column"]] <= node["threshold"] else "right"]
        return node["value"]

    return np.array([answer(tree, row) for row in np.asarray(X).tolist()])


def commonest(labels):
    return Counter(labels.tolist()).most_common(1)[0][0]


def grow(X, y, max_depth, choose, value, depth=0):
    """`choose(X, y)` gives a node's split or None, and `value(y)` a leaf's value."""
    split = None if depth == max_depth or len(set(y.tolist())) == 1 else choose(X, y)
    if split is None:
        return {"value": value(y)}
    column, threshold = split
    left = X[:, column] <= threshold
    return {
        "column": column,
        "threshold": threshold,
        "left": grow(X[left], y[left], max_depth, choose, value, depth + 1),
        "right": grow(X[~left], y[~left], max_depth, choose, value, depth + 1),
    }


def grow_tree(X, y, max_depth=None, min_leaf=1):
    return grow(X, y, max_depth, lambda X, y: gini_split(X, y, min_leaf), commonest)


class RandomForest:
    def __init__(self, n_trees, n_features, rng, max_depth=None):
        self.n_trees, self.n_features = n_trees, n_features
        self.rng, self.max_depth = rng, max_depth

    def draw_samples(self, n):
        return self.rng.integers(n, size=(self.n_trees, n))

    def draw_columns(self, d):
        return self.rng.permutation(d)[: self.n_features]

    def choose(self, X, y):
        columns = self.draw_columns(X.shape[1])
        split = gini_split(X[:, columns], y)
        return split and (int(columns[split[0]]), split[1])

    def grow(self, X, y):
        return grow(X, y, self.max_depth, self.choose, commonest)

    def fit(self, X, y):
        self.samples_ = self.draw_samples(len(X))
        self.trees_ = [self.grow(X[rows], y[rows]) for rows in self.samples_]
        return self

    def predict(self, X):
        votes = np.array([tree_predict(tree, X) for tree in self.trees_])
        return np.array([commonest(ballot) for ballot in votes.T])


def squared_error_split(X, y):
    return cheapest_split(X, y[:, None], 1)


def grow_regression_tree(X, y, max_depth):
    return grow(np.asarray(X), np.asarray(y), max_depth, squared_error_split, np.mean)


class GradientBoosting:
    def __init__(self, n_rounds=20, rate=0.1, max_depth=2):
        self.n_rounds, self.rate, self.max_depth = n_rounds, rate, max_depth

    def fit(self, X, y):
        self.start_, self.trees_ = y.mean(), []
        residuals = y - self.start_
        for _ in range(self.n_rounds):
            self.trees_.append(grow_regression_tree(X, residuals, self.max_depth))
            residuals = residuals - self.rate * tree_predict(self.trees_[-1], X)
        return self

    def predict(self, X):
        return self.start_ + self.rate * sum(tree_predict(tree, X) for tree in self.trees_)
