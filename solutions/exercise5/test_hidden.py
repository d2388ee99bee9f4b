from itertools import combinations

import numpy as np

from grader import expect_frequency, expect_uniform, points, require

from . import reference as model_answer
from .spies import rigged
from .test_public import (
    as_holdout,
    as_partition,
    draw,
    expect_best,
    expect_choice,
    expect_refusal,
    expect_scores,
    expect_seeded,
    new_rng,
)

MODELS = {"neighbour": "NearestNeighbour", "mean": "NearestMean"}
WORDS = ["ox", "heron", "10", "salamander"]


def sample(random, n, classes, columns=2):
    """Overlapping classes, so that no model gets everything right."""
    codes = random.randint(len(classes), size=n)
    return (random.randn(n, columns) + codes[:, None]).round(3), np.array(classes)[codes]


def folds_of(random, sizes):
    tests = np.split(random.permutation(sum(sizes)), np.cumsum(sizes)[:-1])
    return [(np.concatenate(tests[:i] + tests[i + 1 :]), test) for i, test in enumerate(tests)]


def expect_winners(student, hits, sizes):
    means = {name: np.mean(np.divide(row, sizes)) for name, row in hits.items()}
    best = [name for name, mean in means.items() if mean >= max(means.values()) - 1e-9]
    expect_choice(student, best, *rigged(hits, sizes))


@points("holdout_split", 0.6)
def test_holdout_sizes(student, random):
    """Splits of many sizes
    `n_test` is an exact count, from 1 to n - 1, and every row goes to one part."""
    sizes = [(2, 1), (3, 1), (3, 2), (9, 8), (10, 9), (10, 7), (49, 1), (100, 29), (100, 7)]
    sizes += [(n, random.randint(1, n)) for n in (*random.randint(5, 60, 3), 300)]
    cases = [(n, n_test, new_rng(random)) for n, n_test in sizes]
    for (n, n_test), split in zip(sizes, student.holdout_split.each(cases), strict=True):
        as_holdout(split, n, n_test)


@points("holdout_split", 0.6)
def test_holdout_is_uniform(student, random):
    """Every split is equally likely
    Any `n_test` rows may form the test set, and `rng` alone decides which."""
    expect_seeded(student.holdout_split, as_holdout, 30, 19, random)
    tests = draw(student.holdout_split, as_holdout, 70, 3, 2, random)
    expect_uniform(tests, combinations(range(3), 2), "the test set was {}")
    n, trials = 120, 46
    tested = np.zeros((trials, n), bool)
    for trial, test in enumerate(draw(student.holdout_split, as_holdout, trials, n, 60, random)):
        tested[trial, list(test)] = True
    expect_frequency(tested.sum(axis=0), trials, 1 / 2, "row {} was tested")
    # Disjoint sets of rows are negatively associated, so the binomial bound holds for their sums.
    quarters = tested.sum(axis=0).reshape(4, 30).sum(axis=1)
    expect_frequency(quarters, trials * 30, 1 / 2, "a row of quarter {} was tested")
    neighbours = (tested[:, ::2] & tested[:, 1::2]).sum()
    expect_frequency(neighbours, trials * 60, 60 / n * 59 / (n - 1), "two neighbours were tested")


@points("kfold_indices", 0.9)
def test_fold_sizes(student, random):
    """Folds of many sizes
    Whatever is left over when k does not divide n, no fold takes more than one row of it."""
    sizes = [(12, 4), (3, 2), (6, 4), (7, 2), (11, 4), (9, 8), (17, 7), (23, 12), (61, 7), (300, 3)]
    sizes += [(n, random.randint(2, 9)) for n in random.randint(9, 40, 2)]
    cases = [(n, k, rng) for n, k in sizes for rng in (None, new_rng(random))]
    for (n, k, _), folds in zip(cases, student.kfold_indices.each(cases), strict=True):
        as_partition(folds, n, k)


@points("kfold_indices", 0.65)
def test_folds_are_uniform(student, random):
    """Every partition is equally likely
    Any rows may share a fold, any may land in a larger one, and `rng` alone decides."""
    expect_seeded(student.kfold_indices, as_partition, 17, 4, random)
    partitions = draw(student.kfold_indices, as_partition, 70, 3, 2, random)
    alone = [min(partition, key=len)[0] for partition in partitions]
    expect_uniform(alone, range(3), "row {} was a test set by itself")
    partitions = draw(student.kfold_indices, as_partition, 50, 13, 2, random)
    sides = np.array([[row in partition[0] for row in range(13)] for partition in partitions])
    together = [(sides[:, a] == sides[:, b]).sum() for a, b in combinations(range(13), 2)]
    expect_frequency(together, 50, (7 * 6 + 6 * 5) / (13 * 12), "pair {} shared a fold")


@points("kfold_indices", 0.35)
def test_same_without_rng(student, random):
    """Without rng the folds never change
    They must not depend on earlier calls, with or without `rng`."""
    n = random.randint(20, 30)
    first = as_partition(student.kfold_indices(n, 3), n, 3)
    shuffled = [as_partition(student.kfold_indices(n, 3, rng=new_rng(random)), n, 3) for _ in "ab"]
    require(len({first, *shuffled}) > 1, "`rng=` changed nothing.")
    for again in (student.kfold_indices(n, 3, rng=None), student.kfold_indices(n, 3)):
        require(as_partition(again, n, 3) == first, "Without `rng`, the folds changed.")


@points("kfold_indices", 0.35)
def test_limits_of_k(student, random):
    """Leave-one-out, and every impossible k
    Both 2 and n are allowed. Anything outside them is a ValueError, with or without `rng`."""
    for n, k in ((2, 2), (9, 2), (9, 9)):
        as_partition(student.kfold_indices(n, k, new_rng(random)), n, k)
    for n, k in ((9, 0), (9, 1), (9, -3), (9, 10), (2, 30), (1, 1), (1, 2)):
        expect_refusal(student, n, k)
        expect_refusal(student, n, k, new_rng(random))


@points("cross_val_scores", 0.6)
def test_unequal_folds(student, reference, random):
    """Shuffled folds of unequal sizes
    Each accuracy is a share of that fold's own test rows, unrounded and in the order of `folds`."""
    X, y = sample(random, 31, [0, 1, 2], columns=3)
    expect_scores(student, reference, "NearestMean", X, y, folds_of(random, (7, 13, 11)))
    X, y = sample(random, 24, [0, 1])
    expect_scores(student, reference, "NearestNeighbour", X, y, folds_of(random, (6, 6, 6, 6)))


@points("cross_val_scores", 0.5)
def test_any_labels(student, reference, random):
    """Any labels
    A prediction is right if it equals the label, which may be any integer or string."""
    for classes in (WORDS, [-1, 1], [-7, 10**6, 10**6 + 1]):
        X, y = sample(random, 21, classes)
        expect_scores(student, reference, "NearestMean", X, y, folds_of(random, (11, 10)))


@points("cross_val_scores", 0.5)
def test_other_folds(student, reference, random):
    """Leave-one-out, a single split, and folds that leave rows out
    Use each fold's `train` and `test` just as they are given."""
    X, y = sample(random, 12, [3, 5, 8], columns=1)
    X[4] = X[0]
    loo = model_answer.kfold_indices(5, 5)
    expect_scores(student, reference, "NearestNeighbour", X[:5], y[:5], loo)
    expect_scores(student, reference, "NearestMean", X, y, folds_of(random, (5, 7))[:1])
    growing = [(np.arange(end), np.arange(end, end + 4)) for end in (7, 3, 5)]
    expect_scores(student, reference, "NearestNeighbour", X, y, growing)


@points("select_model", 0.5)
def test_several_candidates(student, reference, random):
    """Several candidates
    The best may be anywhere in the dict. Judge each on the test rows of the given folds."""
    for place in range(3):
        names = random.permutation(["knn", "tree", "naive Bayes"]).tolist()
        hits = np.roll([(6, 7), (2, 1), (4, 5)], place, axis=0)
        expect_winners(student, dict(zip(names, hits, strict=True)), (8, 8))
    expect_best(student, reference, MODELS, *sample(random, 20, WORDS), folds_of(random, (9, 11)))


@points("select_model", 0.5)
def test_mean_of_folds(student):
    """The mean of the folds decides
    Every fold counts the same, whatever its size, and even a small lead is a lead."""
    # The others lead when pooled; by best fold, median and first folds; by worst and last folds.
    hits = {"a": (2, 2, 19), "b": (5, 5, 0), "c": (4, 4, 11), "d": (3, 4, 13)}
    expect_winners(student, hits, (5, 5, 20))
    for hits in ({"a": (45, 40), "b": (44, 41)}, {"a": (44, 41), "b": (45, 40)}):
        expect_winners(student, hits, (50, 51))


@points("select_model", 0.3)
def test_ties_and_edges(student):
    """Ties, a lone candidate, and candidates that get nothing right
    There is always a highest mean. Return one name that has it."""
    expect_winners(student, {"a": (1, 1), "b": (3, 2), "c": (2, 3)}, (4, 4))
    expect_winners(student, {"only": (1, 2)}, (4, 4))
    expect_winners(student, {"p": (0, 0), "q": (0, 0)}, (3, 4))
