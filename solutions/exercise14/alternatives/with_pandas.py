"""Series for results, every split at once by broadcasting, and float32 leaves."""

import numpy as np
import pandas as pd


def cheapest(X, distances, min_leaf=1):
    """A side costs the sum of the distances between its pairs of rows, over its size."""
    left = (X.T[:, None, :] <= X.T[:, :, None]).reshape(-1, len(X)).astype(float)
    costs = np.zeros(len(left))
    for side in (left, 1 - left):
        sizes = side.sum(axis=1)
        costs += np.einsum("si,ij,sj->s", side, distances, side) / np.maximum(sizes, 1)
        costs[sizes < min_leaf] = np.inf
    column, row = divmod(costs.argmin(), len(X))
    return (column, X[row, column]) if np.isfinite(costs.min()) else None


def gini_split(X, y, min_leaf=1):
    return cheapest(X, (y[:, None] != y).astype(float), min_leaf)


def tree_predict(tree, X):
    def follow(node, row):
        if node.get("left") is None:
            return node["value"]
        return follow(node["left" if row[node["column"]] <= node["threshold"] else "right"], row)

    return pd.Series([follow(tree, row) for row in X])


def branch(X, y, split, grow):
    left = X[:, split[0]] <= split[1]
    below = {"left": grow(X[left], y[left]), "right": grow(X[~left], y[~left])}
    return {"column": split[0], "threshold": split[1], **below}


def classify(X, y, depth, find):
    codes, labels = pd.factorize(y)
    split = depth > 0 and len(labels) > 1 and find(X, y)
    if not split:
        return {"value": labels[np.bincount(codes).argmax()], "left": None, "right": None}
    return branch(X, y, split, lambda X, y: classify(X, y, depth - 1, find))


def grow_tree(X, y, max_depth=None, min_leaf=1):
    depth = np.inf if max_depth is None else max_depth
    return classify(X, y, depth, lambda X, y: gini_split(X, y, min_leaf))


class RandomForest:
    def __init__(self, n_trees, n_features, rng, max_depth=None):
        self.n_trees, self.n_features, self.rng = n_trees, n_features, rng
        self.depth = np.inf if max_depth is None else max_depth

    def find(self, X, y):
        shown = self.rng.random(X.shape[1]).argsort() < self.n_features
        return gini_split(X * shown, y)

    def fit(self, X, y):
        counts = self.rng.multinomial(len(X), np.full(len(X), 1 / len(X)), self.n_trees)
        self.samples_ = pd.DataFrame([np.repeat(np.arange(len(X)), row) for row in counts])
        self.trees_ = [classify(X[s], y[s], self.depth, self.find) for s in self.samples_.values]
        return self

    def predict(self, X):
        votes = pd.DataFrame([list(tree_predict(tree, X)) for tree in self.trees_])
        return votes.mode().iloc[0]


def grow_regression_tree(X, y, max_depth):
    split = max_depth and not np.allclose(y, y[0]) and cheapest(X, (y[:, None] - y) ** 2)
    if not split:
        return {"value": np.float32(y.mean())}
    return branch(X, y, split, lambda X, y: grow_regression_tree(X, y, max_depth - 1))


class GradientBoosting:
    def __init__(self, n_rounds=20, rate=0.1, max_depth=2):
        self.n_rounds, self.rate, self.max_depth = n_rounds, rate, max_depth

    def fit(self, X, y):
        self.start_, self.trees_, total = y.mean(), [], np.zeros(len(y))
        for _ in range(self.n_rounds):
            tree = grow_regression_tree(X, y - self.start_ - self.rate * total, self.max_depth)
            total += np.asarray(tree_predict(tree, X))
            self.trees_.append(tree)
        return self

    def predict(self, X):
        steps = pd.DataFrame([list(tree_predict(tree, X)) for tree in self.trees_], dtype=float)
        return steps.sum() * self.rate + self.start_
