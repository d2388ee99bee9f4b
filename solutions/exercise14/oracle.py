"""Everything that a right tree may do at a node, by trying every split."""

from . import reference

TIE = 1e-6  # costs this close, relative to their size, are equal


def gini_cost(labels):
    return len(labels) - sum(labels.count(label) ** 2 for label in set(labels)) / len(labels)


def squared_error(values):
    mean = sum(values) / len(values)
    return sum((value - mean) ** 2 for value in values)


def splits(X, y, min_leaf, cost, n_features=None):
    """The `costs` of the allowed splits, by column and rows on the left, and the `best` of them.

    With `n_features`, a split is among the best if some draw of that many columns makes it so.
    """
    costs, lowest = {}, []
    for column, values in enumerate(zip(*X, strict=True)):
        values, targets = zip(*sorted(zip(values, y, strict=True)), strict=True)
        own = {
            (column, left): cost(targets[:left]) + cost(targets[left:])
            for left in range(min_leaf, len(y) - min_leaf + 1)
            if values[left - 1] < values[left]
        }
        costs |= own
        lowest.append(min(own.values(), default=float("inf")))
    # The winner's column is drawn with others that are no better.
    worst_winner = sorted(lowest)[-(n_features or len(lowest))]
    best = [
        key
        for key, value in costs.items()
        if value <= min(lowest[key[0]], worst_winner) + TIE * (1 + value)
    ]
    return {"costs": costs, "best": best, "may_stop": worst_winner == float("inf")}


def any_split(X, y, min_leaf=1):
    return splits(X.tolist(), y.tolist(), min_leaf, gini_cost)


def rules(X, y, max_depth=None, min_leaf=1, regression=False, n_features=None):
    """A function of a node's rows and depth. `stop` is the reason why it must be a leaf, if any."""
    table, targets = X.tolist(), y.tolist()

    def right_at(rows, depth):
        own = [targets[row] for row in rows]
        if regression:
            node = {"mean": sum(own) / len(own)}
        else:
            most = max(map(own.count, own))
            node = {"labels": [label for label in sorted(set(own)) if own.count(label) == most]}
        node |= {"stop": "", "may_stop": True, "best": []}
        if depth == max_depth:
            return node | {"stop": f"max_depth is {max_depth}"}
        if not regression and len(set(own)) == 1:
            return node | {"stop": "its rows all have the same label"}
        cost = squared_error if regression else gini_cost
        node |= splits([table[row] for row in rows], own, min_leaf, cost, n_features)
        node["may_stop"] |= regression and squared_error(own) < TIE
        return node if node["costs"] else node | {"stop": "no split is allowed"}

    return right_at


def every_node(X, y, max_depth=None, min_leaf=1, regression=False):
    """The rules for each `(rows, depth)` that some right tree reaches."""
    right_at, table = rules(X, y, max_depth, min_leaf, regression), X.tolist()
    found, waiting = {}, [(tuple(range(len(X))), 0)]
    for rows, depth in waiting:
        if (rows, depth) not in found:
            found[rows, depth] = node = right_at(rows, depth)
            for column, left in node["best"]:
                order = sorted(rows, key=lambda row: table[row][column])
                waiting += [
                    (tuple(sorted(side)), depth + 1) for side in (order[:left], order[left:])
                ]
    return found


def rounds(X, y, n_rounds, rate, max_depth):
    """The start, and the residuals before each round, for data without ties."""
    model = reference.GradientBoosting(n_rounds, rate, max_depth).fit(X, y)
    residuals = [y - model.start_]
    for tree in model.trees_[:-1]:
        residuals.append(residuals[-1] - rate * reference.tree_predict(tree, X))
    return float(model.start_), residuals
