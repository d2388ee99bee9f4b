import numpy as np
from numpy.random import default_rng

from grader import agree, as_parts, expect, expect_frequency, fail, points, require

from .trees import (
    answers,
    expect_grown,
    expect_sum,
    expect_vote,
    fault_in_split,
    forest_of,
    is_leaf,
    nodes,
    sides,
    value_of,
)


def table(*columns):
    return np.array(columns, float).T.copy()


def letters(text):
    return np.array(list(text))


def line(text):
    """Labelled rows at 1, 2, 3 and so on."""
    return table(range(1, len(text) + 1)), letters(text)


def split(column, threshold, left, right):
    left, right = (side if isinstance(side, dict) else {"value": side} for side in (left, right))
    return {"column": column, "threshold": threshold, "left": left, "right": right}


def new_rng(random):
    return default_rng(random.randint(10**6))


def all_different(random, n, d):
    """Each row is a class of its own. Column c holds distinct values from 100c upwards."""
    return table(*(100 * column + random.permutation(n) for column in range(d))), np.arange(n)


def expect_splits(student, reference, cases):
    for case, result in zip(cases, student.gini_split.each(cases), strict=True):
        X, rows = case[0], tuple(range(len(case[0])))
        right, example = reference.any_split(*case), reference.gini_split(*case)
        if not right["best"]:
            expect(result, None)
        elif result is None:
            fail("A split is allowed, so the result must not be None.", expected=example)
        elif fault := fault_in_split(right, *sides(X.tolist(), rows, *as_parts(result, 2))[:2]):
            fail(fault, expected=example)


def expect_trees(student, reference, cases):
    for case, tree in zip(cases, student.grow_tree.each(cases), strict=True):
        expect_grown(tree, case[0], reference.every_node(*case))


def expect_regression_trees(student, reference, cases):
    for case, tree in zip(cases, student.grow_regression_tree.each(cases), strict=True):
        expect_grown(tree, case[0], reference.every_node(*case, regression=True))


def planted(student, X, y, n_trees, n_features, rng, **options):
    model = student.RandomForest(n_trees, n_features, rng, **options)
    model.fit(X, y)
    return forest_of(model, len(X), n_trees)


XOR = table([0, 0, 1, 1], [0, 1, 0, 1])
SIX = table(range(1, 7)), np.array([1.0, 3, 8, 10, 10, 16])


@points("gini_split", 0.3)
def test_cheapest_split(student, reference, random):
    """The split with the lowest cost"""
    cases = [
        line("aabbba"),
        line("aaba"),
        line("aabcaa"),
        (table([1, 2, 3, 4], [8, 5, 7, 6], [1, 1, 2, 2]), letters("abab")),
        (XOR, letters("abba")),
        (random.randn(9, 2).round(1), random.randint(3, size=9)),
    ]
    expect_splits(student, reference, cases)


@points("gini_split", 0.25)
def test_allowed_splits(student, reference, random):
    """Enough rows on each side, or None"""
    cases = [
        (*line("abbbb"), 2),
        (*line("bbbba"), 2),
        (*line("aabb"), 2),
        (*line("aab"), 2),
        (table([3, 3, 3]), letters("aba")),
        (random.randint(5, size=(10, 2)) / 2, random.randint(2, size=10), 3),
    ]
    expect_splits(student, reference, cases)


@points("tree_predict", 0.4)
def test_paths(student, reference, random):
    """Each row reaches its leaf"""
    cases = [
        (split(0, 2.5, "ox", "heron"), table([1, 2.5, 4])),
        (split(1, 0.0, 0, split(0, 1.0, 2, 1)), table([5, 1, 2], [-1, 3, 3])),
        (split(0, 0.0, split(1, 0.5, -1.5, 0.25), 2.75), random.randn(6, 2).round(1)),
    ]
    agree(student.tree_predict, reference.tree_predict, cases)


@points("grow_tree", 0.35)
def test_full_tree(student, reference, random):
    """A tree with no limits"""
    cases = [line("aabbba"), line("aa"), (XOR, letters("abba"))]
    cases.append((random.randn(8, 2).round(1), random.choice([3, 5, 8], 8)))
    expect_trees(student, reference, cases)


@points("grow_tree", 0.35)
def test_limits(student, reference, random):
    """`max_depth` and `min_leaf`"""
    cases = [(*line("aabbba"), 1), (*line("abb"), 0), (*line("abbbcccd"), 2)]
    cases.append((*line("abbbcccd"), None, 2))
    cases.append((random.randn(10, 2).round(1), random.randint(3, size=10), 2, 2))
    expect_trees(student, reference, cases)


@points("RandomForest", 0.4)
def test_bagged_trees(student, random):
    """Each tree is grown on its own sample, and the trees vote"""
    X, y = line("abcdef")
    model = student.RandomForest(3, 1, default_rng(0))
    require(model.fit(X, y) is model, "`fit` must return `self`.")
    expect_vote(model, forest_of(model, 6, 3)[1], X)
    (X, y), n_trees = all_different(random, 12, 2), 4
    model = student.RandomForest(n_trees, 1, new_rng(random))
    model.fit(X, y)
    samples, trees = forest_of(model, len(X), n_trees)
    drawn = [sorted(sample.tolist()) for sample in samples]
    message = "No sample repeats a row, which chance cannot explain."
    require(any(len(set(rows)) < len(X) for rows in drawn), message, actual=drawn)
    require(drawn.count(drawn[0]) < n_trees, "Every tree has the same sample.", actual=drawn)
    for rows, tree in zip(drawn, trees, strict=True):
        leaves = [value_of(node) for node, *_, parted in nodes(tree, X.tolist()) if not parted]
        message = f"The tree for the sample {rows} should have one leaf for each label in it."
        require(len(leaves) == len(set(rows)) and set(leaves) == set(rows), message, actual=tree)
        message = f"The tree for the sample {rows} gets some of those rows wrong."
        require(answers(tree, X[rows]) == rows, message, actual=tree)
    expect_vote(model, trees, X)


@points("RandomForest", 0.6)
def test_columns_at_each_node(student, random):
    """Each node draws its own columns"""
    X = table([1, 2, 3, 4, 5, 6] * 2, np.repeat([0, 1], 6))
    _, trees = planted(student, X, np.repeat([0, 1], 6), 64, 1, new_rng(random), max_depth=1)
    # A root that sees one column must take it, though column 1 is far better.
    columns = [tree["column"] for tree in trees if not is_leaf(tree)]
    require(len(columns) > 50, "Too many trees are single leaves.", actual=trees)
    expect_frequency(columns.count(1), len(columns), 1 / 2, "the root split on column 1")
    X, y = all_different(random, 9, 8)
    _, trees = planted(student, X, y, 6, 1, new_rng(random))
    splits = [node for tree in trees for node, *_, parted in nodes(tree, X.tolist()) if parted]
    same = [
        node[side]["column"] == node["column"]
        for node in splits
        for side in ("left", "right")
        if not is_leaf(node[side])
    ]
    require(same, "No tree goes below depth 1, though each row has its own label.", actual=trees)
    expect_frequency(sum(same), len(same), 1 / 8, "a split had the same column as its parent")


@points("grow_regression_tree", 0.5)
def test_regression_tree(student, reference, random):
    """Splits by squared error, and means in the leaves"""
    cases = [(*SIX, 1), (*SIX, 0), (*SIX, 2), (SIX[0], np.array([0.0, 1, 0, 3, 2, 5]), 1)]
    cases.append((random.randn(9, 2).round(1), random.randn(9).round(1), 2))
    expect_regression_trees(student, reference, cases)


@points("GradientBoosting", 0.55)
def test_boosting(student, reference, random):
    """Each tree is grown on the residuals so far"""
    X, y = SIX
    # Scaling and shifting y brings no ties.
    other = y * random.randint(2, 6) - random.randint(1, 9)
    for target, n_rounds, rate in ((y, 2, 0.5), (other, 3, 0.4)):
        model = student.GradientBoosting(n_rounds, rate, 1)
        require(model.fit(X, target) is model, "`fit` must return `self`.")
        start, residuals = reference.rounds(X, target, n_rounds, rate, 1)
        expect(model.start_, start, what="start_")
        trees = as_parts(model.trees_, n_rounds, what="trees_")
        for number, (tree, left_over) in enumerate(zip(trees, residuals, strict=True), 1):
            name = f"the tree of round {number}, for the residuals {left_over.round(3).tolist()}"
            expect_grown(tree, X, reference.every_node(X, left_over, 1, regression=True), name)
        expect_sum(model, start, rate, trees, table([0, 2, 3, 5, 9]))
