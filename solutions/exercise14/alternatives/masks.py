"""NumPy masks and gains. The forest gives `grow_tree` more arguments; every node has a value."""

import numpy as np


def gini(y):
    shares = np.unique(y, return_counts=True)[1] / (len(y) + 1e-9)
    return 1 - shares @ shares


def highest_gain(X, y, impurity, min_leaf):
    best, highest, before = None, -np.inf, impurity(y)
    for column in range(X.shape[1]):
        values = np.unique(X[:, column])
        for threshold in (values[1:] + values[:-1]) / 2:
            left = X[:, column] <= threshold
            if min_leaf <= left.sum() <= len(y) - min_leaf:
                share = left.mean()
                gain = before - share * impurity(y[left]) - (1 - share) * impurity(y[~left])
                if gain > highest:
                    best, highest = [column, threshold], gain
    return best


def gini_split(X, y, min_leaf=1):
    return highest_gain(X, y, gini, min_leaf)


def tree_predict(tree, X):
    values = np.full(len(X), tree.get("value"), object)
    if "column" in tree:
        left = X[:, tree["column"]] <= tree["threshold"]
        values[left] = tree_predict(tree["left"], X[left])
        values[~left] = tree_predict(tree["right"], X[~left])
    return values


def mode(y):
    labels, counts = np.unique(y, return_counts=True)
    return labels[counts.argmax()]


def grow_tree(X, y, max_depth=None, min_leaf=1, n_features=None, rng=None):
    node, columns = {"value": mode(y)}, np.arange(X.shape[1])
    if max_depth == 0 or (y == y[0]).all():
        return node
    if rng is not None:
        columns = rng.choice(columns, n_features, replace=False)
    if split := gini_split(X[:, columns], y, min_leaf):
        node.update(column=columns[split[0]], threshold=split[1])
        left = X[:, node["column"]] <= split[1]
        rest = None if max_depth is None else max_depth - 1, min_leaf, n_features, rng
        node["left"] = grow_tree(X[left], y[left], *rest)
        node["right"] = grow_tree(X[~left], y[~left], *rest)
    return node


class RandomForest:
    def __init__(self, n_trees, n_features, rng, max_depth=None):
        self.n_trees, self.rng, self.settings = n_trees, rng, (max_depth, 1, n_features)

    def fit(self, X, y):
        self.samples_, self.trees_ = [], []
        for rng in self.rng.spawn(self.n_trees):
            rows = rng.choice(len(X), len(X))
            self.samples_.append(rows)
            self.trees_.append(grow_tree(X[rows], y[rows], *self.settings, rng))
        return self

    def predict(self, X):
        votes = np.column_stack([tree_predict(tree, X) for tree in self.trees_])
        return np.array([mode(row) for row in votes])


def grow_regression_tree(X, y, max_depth):
    split = max_depth > 0 and highest_gain(X, y, np.var, 1)
    if not split:
        return {"value": y.mean()}
    left = X[:, split[0]] <= split[1]
    below = [grow_regression_tree(X[side], y[side], max_depth - 1) for side in (left, ~left)]
    return dict(zip(("column", "threshold", "left", "right"), split + below, strict=True))


class GradientBoosting:
    def __init__(self, n_rounds=20, rate=0.1, max_depth=2):
        self.n_rounds, self.rate, self.max_depth = n_rounds, rate, max_depth

    def fit(self, X, y):
        self.start_, self.trees_ = np.mean(y), []
        predicted = np.full(len(y), self.start_)
        for _ in range(self.n_rounds):
            self.trees_.append(grow_regression_tree(X, y - predicted, self.max_depth))
            predicted += self.rate * tree_predict(self.trees_[-1], X).astype(float)
        return self

    def predict(self, X):
        steps = [self.rate * tree_predict(tree, X) for tree in self.trees_]
        return self.start_ + np.sum(steps, axis=0)
