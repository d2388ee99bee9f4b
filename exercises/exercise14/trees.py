"""Reads the trees that a submission returns, and judges them node by node."""

from grader import as_indices, as_labels, as_number, as_parts, expect, fail, require

KEYS = {"column", "threshold", "left", "right"}


def is_leaf(node):
    if not isinstance(node, dict):
        fail("Every node of a tree must be a dict.", actual=node)
    if node.keys() >= KEYS and node["left"] is not None:
        return False
    message = 'A node needs the key "value", or "column", "threshold", "left" and "right".'
    require("value" in node, message, actual=node)
    return True


def value_of(leaf):
    value = leaf["value"]
    if type(value) in (int, float, str):
        return value
    return as_labels(value, (), what="a leaf's value").item()


def sides(X, rows, column, threshold):
    """The column, and the rows that go left and right. `X` is a list of lists."""
    if type(column) is not int or not 0 <= column < len(X[0]):
        (column,) = as_indices([column], len(X[0]), what="the column").tolist()
    threshold = as_number(threshold, what="the threshold")
    left = tuple(row for row in rows if X[row][column] <= threshold)
    return column, left, tuple(row for row in rows if row not in left)


def nodes(tree, X, rows=None, depth=0):
    """Each node from the top down: itself, its rows, its depth, and `sides` or None."""
    rows = tuple(range(len(X))) if rows is None else rows
    parted = None if is_leaf(tree) else sides(X, rows, tree["column"], tree["threshold"])
    yield tree, rows, depth, parted
    if parted:
        yield from nodes(tree["left"], X, parted[1], depth + 1)
        yield from nodes(tree["right"], X, parted[2], depth + 1)


def answers(tree, X):
    """The tree's value for each row."""
    reached = nodes(tree, X.tolist())
    found = {row: value_of(node) for node, rows, _, parted in reached if not parted for row in rows}
    return [found[row] for row in range(len(X))]


def fault_in_split(right, column, left):
    """What is wrong with sending these rows left, if anything."""
    if (column, len(left)) in right["best"]:
        return None
    if (column, len(left)) not in right["costs"]:
        return f"The split sends rows {list(left)} left, which leaves too few on one side."
    cost, lowest = right["costs"][column, len(left)], min(right["costs"].values())
    return f"Sending rows {list(left)} left costs {cost:.4g}, and another split costs {lowest:.4g}."


def fault_in_node(node, parted, right):
    if parted and right["stop"]:
        return f"It should be a leaf, since {right['stop']}."
    if parted:
        return fault_in_split(right, *parted[:2])
    if not right["may_stop"]:
        return "It is a leaf, but there is no reason to stop there."
    value = value_of(node)
    if "mean" not in right:
        return None if value in right["labels"] else f"{value!r} is not its commonest label."
    error = abs(as_number(value, what="a leaf's value") - right["mean"])
    if error <= 1e-5 + 1e-6 * abs(right["mean"]):
        return None
    return f"Its value is {value:.6g}, and should be {right['mean']:.6g}."


def expect_tree(tree, X, right_at, name):
    """`right_at(rows, depth)` says what a node may do, so the tree's own ties are followed."""
    for node, rows, depth, parted in nodes(tree, X.tolist()):
        if fault := fault_in_node(node, parted, right_at(rows, depth)):
            place = f"In {name}, the node at depth {depth} with rows {list(rows)} is wrong."
            fail(f"{place} {fault}", actual=tree)


def expect_grown(tree, X, every_node, name="the tree"):
    expect_tree(tree, X, lambda rows, depth: every_node[rows, depth], name)


def forest_of(model, n, n_trees):
    """The samples and the trees of a fitted forest."""
    samples = as_parts(model.samples_, n_trees, what="samples_")
    samples = [as_indices(sample, n, n, what="each sample") for sample in samples]
    return samples, as_parts(model.trees_, n_trees, what="trees_")


def ballots_of(trees, X):
    return list(zip(*(answers(tree, X) for tree in trees), strict=True))


def expect_vote(model, trees, X):
    labels = as_labels(model.predict(X), len(X))
    for row, (label, ballot) in enumerate(zip(labels, ballots_of(trees, X), strict=True)):
        if ballot.count(label) < max(map(ballot.count, ballot)):
            fail(f"Your trees give row {row} {list(ballot)}, so {label!r} is not the commonest.")


def expect_sum(model, start, rate, trees, X):
    right = [start + rate * sum(values) for values in ballots_of(trees, X)]
    message = "This is not start_ plus rate times the sum of your trees' values."
    expect(model.predict(X), right, message, atol=1e-5)
