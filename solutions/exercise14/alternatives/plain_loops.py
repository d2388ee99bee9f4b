"""Lists and loops. Thresholds are observed values, the last of tied splits wins, and it prints."""

from collections import Counter


def gini(labels):
    return 1 - sum((count / len(labels)) ** 2 for count in Counter(labels).values())


def variance(values):
    mean = sum(values) / len(values)
    return sum((value - mean) ** 2 for value in values) / len(values)


def vote(labels):
    counts = Counter(labels)
    return max(counts, key=lambda label: (counts[label], label))


def search(X, y, columns, impurity, min_leaf=1):
    best, lowest = None, float("inf")
    for column in columns:
        for threshold in sorted({row[column] for row in X}):
            left = [y[i] for i in range(len(y)) if X[i][column] <= threshold]
            right = [y[i] for i in range(len(y)) if X[i][column] > threshold]
            if len(left) >= min_leaf and len(right) >= min_leaf:
                cost = len(left) * impurity(left) + len(right) * impurity(right)
                if cost <= lowest:
                    best, lowest = (column, threshold), cost
    return best


def gini_split(X, y, min_leaf=1):
    return search(X, y, range(len(X[0])), gini, min_leaf)


def tree_predict(tree, X):
    values = []
    for row in X:
        node = tree
        while "left" in node:
            node = node["right"] if row[node["column"]] > node["threshold"] else node["left"]
        values.append(node["value"])
    return values


def build(X, y, depth, find, summarise):
    split = find(X, y) if depth != 0 and len(set(y)) > 1 else None
    if split is None:
        return {"value": summarise(y)}
    print("split", split)
    node = {"column": split[0], "threshold": split[1]}
    for side, wanted in (("right", False), ("left", True)):
        rows = [i for i in range(len(y)) if (X[i][split[0]] <= split[1]) == wanted]
        below = None if depth is None else depth - 1
        node[side] = build([X[i] for i in rows], [y[i] for i in rows], below, find, summarise)
    return node


def grow_tree(X, y, max_depth=None, min_leaf=1):
    return build(X, y, max_depth, lambda X, y: gini_split(X, y, min_leaf), vote)


class RandomForest:
    def __init__(self, n_trees, n_features, rng, max_depth=None):
        self.n_trees, self.n_features = n_trees, n_features
        self.rng, self.max_depth = rng, max_depth

    def find(self, X, y):
        columns = list(range(len(X[0])))
        self.rng.shuffle(columns)
        return search(X, y, columns[-self.n_features :], gini)

    def fit(self, X, y):
        self.samples_, self.trees_ = [], []
        for _ in range(self.n_trees):
            rows = [int(self.rng.random() * len(X)) for _ in X]
            self.samples_.append(rows)
            self.trees_.append(build(X[rows], y[rows], self.max_depth, self.find, vote))
        return self

    def predict(self, X):
        return [vote([tree_predict(tree, [row])[0] for tree in self.trees_]) for row in X]


def grow_regression_tree(X, y, max_depth):
    def find(X, y):
        return search(X, y, range(len(X[0])), variance)

    return build(X, y, max_depth, find, lambda y: sum(y) / len(y))


class GradientBoosting:
    def __init__(self, n_rounds=20, rate=0.1, max_depth=2):
        self.n_rounds, self.rate, self.max_depth = n_rounds, rate, max_depth

    def fit(self, X, y):
        self.start_, self.trees_ = sum(y) / len(y), []
        while len(self.trees_) < self.n_rounds:
            residuals = [target - value for target, value in zip(y, self.predict(X), strict=True)]
            self.trees_.append(grow_regression_tree(X, residuals, self.max_depth))
        return self

    def predict(self, X):
        for row in X:
            yield self.start_ + sum(self.rate * tree_predict(t, [row])[0] for t in self.trees_)
