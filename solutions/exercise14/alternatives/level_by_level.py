"""No recursion, and no task calls another. A sweep keeps running sums; draws use `random`."""

import random
import statistics
from collections import Counter, deque


def sweep(rows, terms, columns, min_leaf):
    """Each term is a `(key, amount)`; the best split has the largest mean squared totals."""
    found = []
    for column in columns:
        order = sorted(range(len(rows)), key=lambda i: rows[i][column])
        left, right = Counter(), Counter()
        for key, amount in terms:
            right[key] += amount
        for size, (i, following) in enumerate(zip(order, order[1:], strict=False), 1):
            left[terms[i][0]] += terms[i][1]
            right[terms[i][0]] -= terms[i][1]
            low, high = rows[i][column], rows[following][column]
            if low < high and min_leaf <= size <= len(rows) - min_leaf:
                score = sum(total**2 for total in left.values()) / size
                score += sum(total**2 for total in right.values()) / (len(rows) - size)
                found.append((score, -column, low + 0.9 * (high - low)))
    return (-max(found)[1], max(found)[2]) if found else None


def build(X, y, max_depth, min_leaf=1, draw=range, numeric=False):
    root = {}
    waiting = deque([(root, X.tolist(), y.tolist(), 0)])
    while waiting:
        node, rows, targets, depth = waiting.popleft()
        terms = [(0, target) if numeric else (target, 1) for target in targets]
        done = depth == max_depth or len(set(targets)) == 1
        split = None if done else sweep(rows, terms, draw(X.shape[1]), min_leaf)
        if split is None:
            node["value"] = statistics.fmean(targets) if numeric else statistics.mode(targets[::-1])
            continue
        node.update(column=split[0], threshold=split[1], left={}, right={})
        for side in ("left", "right"):
            own = [i for i, row in enumerate(rows) if side_of(node, row) == side]
            waiting.append(
                (node[side], [rows[i] for i in own], [targets[i] for i in own], depth + 1)
            )
    return root


def side_of(node, row):
    return "left" if row[node["column"]] <= node["threshold"] else "right"


def descend(node, row):
    while len(node) > 1:
        node = node[side_of(node, row)]
    return node["value"]


def gini_split(X, y, min_leaf=1):
    return sweep(X.tolist(), [(label, 1) for label in y.tolist()], range(X.shape[1]), min_leaf)


def tree_predict(tree, X):
    return (descend(tree, row) for row in X)


def grow_tree(X, y, max_depth=None, min_leaf=1):
    return build(X, y, max_depth, min_leaf)


class RandomForest:
    def __init__(self, n_trees, n_features, rng, max_depth=None):
        self.n_trees, self.n_features, self.max_depth = n_trees, n_features, max_depth
        self.source = random.Random(int(rng.integers(2**62)))

    def draw(self, d):
        return self.source.sample(range(d), self.n_features)

    def fit(self, X, y):
        everyone = range(len(X))
        self.samples_ = [
            sorted(self.source.choices(everyone, k=len(X))) for _ in range(self.n_trees)
        ]
        self.trees_ = tuple(build(X[s], y[s], self.max_depth, 1, self.draw) for s in self.samples_)
        return self

    def predict(self, X):
        return tuple(statistics.multimode(descend(t, row) for t in self.trees_)[-1] for row in X)


def grow_regression_tree(X, y, max_depth):
    return build(X, y, max_depth, numeric=True)


class GradientBoosting:
    def __init__(self, n_rounds=20, rate=0.1, max_depth=2):
        self.n_rounds, self.rate, self.max_depth = n_rounds, rate, max_depth

    def fit(self, X, y):
        self.start_, self.trees_ = statistics.fmean(y), []
        left_over = y - self.start_
        for _ in range(self.n_rounds):
            tree = build(X, left_over, self.max_depth, numeric=True)
            left_over -= [self.rate * descend(tree, row) for row in X]
            self.trees_.append(tree)
        return self

    def predict(self, X):
        return [self.start_ + self.rate * sum(descend(t, row) for t in self.trees_) for row in X]
