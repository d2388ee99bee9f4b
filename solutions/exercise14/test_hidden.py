import numpy as np
from numpy.random import default_rng

from grader import agree, as_parts, expect, expect_uniform, points, require

from .oracle import rules
from .test_public import (
    XOR,
    all_different,
    expect_regression_trees,
    expect_splits,
    expect_trees,
    letters,
    line,
    new_rng,
    planted,
    split,
    table,
)
from .trees import (
    answers,
    expect_grown,
    expect_sum,
    expect_tree,
    expect_vote,
    forest_of,
    is_leaf,
    nodes,
)

WORDS = np.array(["ox", "heron", "salamander"])
NUMBERS = np.array([-7, 0, 10**9 + 1])
# Other splits win by entropy, by the count of wrong rows, and by unweighted impurities.
GINI_ONLY = ["aabcaa", "abbaabca", "aaba"]
# A mix of targets, and its copies on each side. Splitting gains exactly 0, but each of the usual
# ways to work that out gives a little less on some of these.
SAME_LABELS = [("abc", 1, 5), ("aaabb", 5, 1), ("aab", 1, 4), ("abc", 3, 5), ("aab", 1, 6)]
SAME_VALUES = [([0.1, 0.2, 0.7], 2, 3), ([0.1, 0.2, 0.7], 3, 2), ([0.1, 0.7], 4, 5)]
# The threshold may be exactly 0, as a value or as a midpoint.
AT_ZERO = [table([0, 1]), table([-1, 1])]


def same_mix(mix, left, right):
    X = table(np.repeat([1, 2], [left * len(mix), right * len(mix)]))
    return X, np.tile(list(mix), left + right)


def noisy(random, n, d, classes):
    """Columns on different scales, with repeats, and every class about equally often."""
    X = random.randint(-6, 7, (n, d)) * 10.0 ** (np.arange(d) - 1)
    return X, random.permutation(np.resize(classes, n))


def relabelled(random, text, classes):
    """The same problem as `line(text)`, with other labels, values and order of rows."""
    order = random.permutation(len(text))
    X = table(np.cumsum(random.randint(1, 5, len(text))) / 4 - 3)
    return X[order], classes[["abc".index(letter) for letter in text]][order]


def any_tree(random, depth, values):
    if not depth:
        return {"value": random.choice(values).item()}
    deep, shallow = any_tree(random, depth - 1, values), any_tree(random, depth // 2, values)
    left, right = (deep, shallow) if random.rand() < 0.5 else (shallow, deep)
    return split(int(random.randint(3)), random.randint(-2, 3) / 2, left, right)


def expect_forest(model, random, X, y, n_trees, n_features, max_depth):
    model.fit(X, y)
    samples, trees = forest_of(model, len(X), n_trees)
    for rows, tree in zip(samples, trees, strict=True):
        right_at = rules(X[rows], y[rows], max_depth, n_features=n_features)
        expect_tree(tree, X[rows], right_at, f"the tree for the sample {rows.tolist()}")
    expect_vote(model, trees, np.vstack([X, new_rows(random, X, 8)]))
    return trees


def new_rows(random, X, n):
    return X.mean(axis=0) + random.uniform(-0.7, 0.7, (n, X.shape[1])) * np.ptp(X, axis=0)


def expect_boosted(model, random, X, y, n_rounds, rate, max_depth):
    """Replays the fit from the model's own trees."""
    model.fit(X, y)
    expect(model.start_, float(y.mean()), what="start_")
    trees, residuals = as_parts(model.trees_, n_rounds, what="trees_"), y - y.mean()
    for number, tree in enumerate(trees, 1):
        expect_tree(tree, X, rules(X, residuals, max_depth, regression=True), f"round {number}")
        residuals = residuals - rate * np.array(answers(tree, X))
    expect_sum(model, y.mean(), rate, trees, new_rows(random, X, 6))
    return trees


@points("gini_split", 0.5)
def test_any_labels(student, reference, random):
    """Several columns and classes
    Weigh each side's Gini impurity by its number of rows, and compare across all the columns."""
    cases = [
        noisy(random, 12, 3, WORDS),
        noisy(random, 20, 2, NUMBERS),
        noisy(random, 7, 4, [1, 2]),
    ]
    cases += [relabelled(random, text, NUMBERS) for text in GINI_ONLY]
    for at in (0, 2, 4):
        X, y = random.randint(3, size=(6, 5)).astype(float), np.array([5, 5, 5, 9, 9, 9])
        X[0], X[:, at] = X[-1], np.arange(6) + 10
        cases.append((X, y))
    for text in ("abbbb", "bbbba", "aabbb"):
        X, y = relabelled(random, text, WORDS)
        uneven = X + 1000
        uneven[X.argmax()] = 9e4
        cases += [(X * 1e-5, y), (uneven, y)]
    expect_splits(student, reference, cases)


@points("gini_split", 0.45)
def test_small_sides(student, reference, random):
    """min_leaf, repeated values, and splits that gain nothing
    Count rows on both sides. Equal values stay together. None means that no split is allowed."""
    cases = [(*relabelled(random, text, NUMBERS), 3) for text in ("abbbbbb", "bbbbbba", "aaabbb")]
    cases += [
        (table([1, 1, 1, 2, 3, 4, 5, 6]), letters("aaabbbbb"), 3),
        (table([1, 2, 2, 2, 2, 3, 3]), letters("aabbbbb")),
        (table([1, 1, 1, 1, 2]), letters("aabbb"), 2),
        (table([4, 4, 4], [3, 1, 2], [0, 0, 0]), letters("aba")),
        (XOR + random.randint(9), np.array([1, 0, 0, 1])),
        (table([2, 2], [5, 5]), letters("ab")),
        line("aaa"),
        line("a"),
        (*noisy(random, 14, 2, WORDS), 4),
        *(same_mix(*case) for case in SAME_LABELS),
        *((X, letters("ab")) for X in AT_ZERO),
    ]
    expect_splits(student, reference, cases)
    expect(student.gini_split(*line("aabbb"), min_leaf=3), None)


@points("tree_predict", 0.6)
def test_any_tree(student, reference, random):
    """Deep trees, single leaves, and all kinds of value
    A row on a threshold goes left. Each value comes back whole, be it 0, a fraction or a word."""
    X = random.randint(-3, 4, (25, 3)) / 2
    cases = [(any_tree(random, 4, values), X) for values in (WORDS, NUMBERS, random.randn(5))]
    cases += [({"value": value}, X[:rows]) for value, rows in ((0, 3), ("heron", 1), (-0.25, 2))]
    chain = {"value": "salamander"}
    for step in range(12, 0, -1):
        chain = split(1, float(step), "x" * step, chain)
    cases.append((chain, table([0] * 13, range(1, 14))))
    agree(student.tree_predict, reference.tree_predict, cases)


@points("grow_tree", 0.65)
def test_any_full_tree(student, reference, random):
    """Trees with no limits
    Split until a node is pure or its rows cannot be parted, using a column as often as need be."""
    cases = [noisy(random, 10, 2, WORDS), noisy(random, 8, 3, NUMBERS), line("a")]
    cases += [relabelled(random, text, WORDS) for text in GINI_ONLY]
    cases += [
        (table([1, 1, 1, 2, 2, 2, 2]), NUMBERS[[0, 2, 2, 2, 1, 1, 0]]),
        (XOR / 2, NUMBERS[[1, 0, 0, 1]]),
        *(same_mix(*case) for case in SAME_LABELS),
        *((X, letters("ab")) for X in AT_ZERO),
    ]
    expect_trees(student, reference, cases)
    # Alternating labels are peeled off one at a time, so this tree is 12 deep.
    X, y = line("ab" * 6 + "a")
    expect_tree(student.grow_tree(X, y), X, rules(X, y), "the tree")


@points("grow_tree", 0.65)
def test_any_limits(student, reference, random):
    """Any max_depth and min_leaf
    Both limits hold on every branch. A leaf that is not pure holds its commonest label."""
    X, y = table(range(12)) - random.randint(9), np.array([0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3]) * 7
    cases = [(X, y, 1), (X, y, 2), (X, y, 9, 2), (X, y, None, 7)]
    cases += [(X[:5], WORDS[[0, 1, 1, 1, 2]], 0), (X[:5], NUMBERS[[0, 0, 2, 2, 2]], 0)]
    cases += [(*noisy(random, 14, 2, WORDS), 3, 2), (*noisy(random, 16, 3, NUMBERS), 2, 1)]
    expect_trees(student, reference, cases)
    tree = student.grow_tree(X, y, min_leaf=3, max_depth=2)
    expect_grown(tree, X, reference.every_node(X, y, 2, 3))


@points("RandomForest", 0.6)
def test_any_forest(student, random):
    """Right trees for each sample, their vote, and fitting again
    Each split is the best among some n_features columns. The vote works for any labels."""
    first = student.RandomForest(3, 2, new_rng(random))
    second = student.RandomForest(7, 2, new_rng(random), max_depth=1)
    X, y = noisy(random, 9, 3, WORDS)
    trees = expect_forest(first, random, X, y, 3, 2, None)
    expect_forest(second, random, *noisy(random, 12, 2, NUMBERS), 7, 2, 1)
    expect_vote(first, trees, X[:1])
    expect_forest(first, random, *noisy(random, 7, 4, NUMBERS), 3, 2, None)
    model = student.RandomForest(2, 1, new_rng(random), 0)
    expect_forest(model, random, X[:5], y[:5], 2, 1, 0)


@points("RandomForest", 0.5)
def test_draws(student, random):
    """Rows are drawn evenly, and columns without replacement
    Every row has the same chance. A node sees exactly n_features different columns."""
    X = np.ones((6, 6))
    X[:, random.randint(6)] = y = np.arange(6)
    samples, trees = planted(student, X, y, 45, 6, new_rng(random), max_depth=1)
    expect_uniform(np.concatenate(samples).tolist(), range(len(y)), "row {} was drawn")
    missed = [is_leaf(tree) and np.ptp(rows) for rows, tree in zip(samples, trees, strict=True)]
    require(not any(missed), "A root missed the one column that varies, though it sees them all.")


@points("RandomForest", 0.4)
def test_seeds(student, random):
    """The seed decides the forest
    Draw both the rows and the columns from rng, and from nothing else."""
    (X, y), seed = all_different(random, 7, 9), random.randint(10**6)

    def forest(seed):
        samples, trees = planted(student, X, y, 4, 1, default_rng(seed), max_depth=2)
        return np.array(samples).tolist(), [
            [cut for *_, cut in nodes(t, X.tolist())] for t in trees
        ]

    first = forest(seed)
    require(forest(seed) == first, "The same seed gave two different forests.")
    require(forest(seed + 1)[0] != first[0], "Another seed gave the same samples.")


@points("grow_regression_tree", 0.5)
def test_any_regression_tree(student, reference, random):
    """Several columns, at any depth
    Add up each side's squared distances from its own mean. A leaf holds its rows' mean."""
    cases = [
        (noisy(random, n, d, [0])[0], random.randn(n).round(2) * 3, depth)
        for n, d, depth in [(12, 3, 2), (18, 2, 3), (7, 4, 1), (9, 1, 0)]
    ]
    # One far-out value, which variances and absolute errors both treat differently.
    X = table(range(8)) / 2
    cases += [
        (X, np.array(y, float), 1) for y in ([0, 0, 0, 0, 3, 3, 3, 7], [0, 0, 0, 0, 1, 1, 1, 4])
    ]
    expect_regression_trees(student, reference, cases)


@points("grow_regression_tree", 0.5)
def test_awkward_regression(student, reference, random):
    """Repeated rows, large and small values, and splits that gain nothing
    Equal values of a column stay together. Only the depth, equal y or a lack of splits stop you."""
    y = random.permutation(6) ** 2 / 10
    cases = [
        (table([1, 1, 1, 2, 2, 3], [5] * 6), y, 5),
        (table([2] * 6), y, 2),
        (table(range(6)) * 1e-5, y + 500, 2),
        (table(range(6)) + 1e4, y * -100, 6),
        (XOR, np.array([1.5, 0, 0, 1.5]), 2),
        (table(range(3)), np.full(3, 0.1), 1),
        (table([1]), y[:1], 3),
        *((*same_mix(*case), 1) for case in SAME_VALUES),
        *((X, y[:2], 1) for X in AT_ZERO),
    ]
    expect_regression_trees(student, reference, cases)


@points("GradientBoosting", 0.5)
def test_any_boosting(student, random):
    """Any rate, depth and number of rounds
    Each round takes rate times its tree off the residuals, and predict adds the same steps up."""
    for n, d, *settings in [(10, 2, 4, 0.3, 2), (9, 1, 1, 0.8, 3), (4, 1, 3, 1.0, 3)]:
        X, y = random.randn(n, d).round(2), random.permutation(n) ** 2 / 7 + 5
        expect_boosted(student.GradientBoosting(*settings), random, X, y, *settings)


@points("GradientBoosting", 0.45)
def test_two_boosters(student, random):
    """The defaults, two models at once, and fitting again
    The defaults are 20 rounds, a rate of 0.1 and a depth of 2. A new fit starts from nothing."""
    first, second = student.GradientBoosting(), student.GradientBoosting(max_depth=1, n_rounds=2)
    X, y = table(random.permutation(5)), random.permutation([-9, -6.5, -3, -1, 4.2])
    trees = expect_boosted(first, random, X, y, 20, 0.1, 2)
    expect_boosted(second, random, X, y * 2 + 30, 2, 0.1, 1)
    expect_sum(first, y.mean(), 0.1, trees, X[:1])
    expect_boosted(second, random, random.randn(6, 2).round(2), random.randn(6).round(2), 2, 0.1, 1)
