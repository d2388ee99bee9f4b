from itertools import product

import numpy as np

from grader import expect_frequency, points, require

from .spies import Trial, numbered, scripted
from .test_public import expect_bagging, expect_out_of_bag, expect_votes, new_rng, samples

WORDS = np.array(["ox", "10", "heron", "salamander"])
# No label has half the votes, and the winner is neither first, last, lowest, highest nor median.
PLURALITY = np.array([0, 1, 1, 1, 2, 3, 3, 4, 4])


def every_ballot(labels, n_models):
    """Every way that the models could vote, a column each, starting with the first label's win."""
    return np.array(list(product(labels, repeat=n_models))).T


def chance_of_being_drawn(n, size):
    """Whether rows are drawn is negatively associated, so their count obeys the binomial bound."""
    return 1 - (1 - 1 / n) ** size


def expect_bootstraps(bags):
    """For samples of n from n. The sampler gives more of them than `bagging_predict` does, so that
    a bias shows first in the task that causes it."""
    count, n = np.shape(bags)
    drawn = np.array([np.bincount(rows, minlength=n) for rows in bags])
    seen, share = (drawn > 0).astype(int), chance_of_being_drawn(n, n)
    expect_frequency(seen.sum(axis=1), n, share, "a row was in sample {}")
    expect_frequency(seen.sum(), count * n, share, "a row was in a sample")
    shared = (seen @ seen.T)[np.triu_indices(count, 1)]
    expect_frequency(shared, n, share**2, "a row was in both samples of pair {}")
    in_turn = (seen[::2] * seen[1::2]).sum()
    expect_frequency(in_turn, count // 2 * n, share**2, "a row was in two samples running")
    sixths = drawn.reshape(count, 6, -1).sum(axis=(0, 2))
    expect_frequency(sixths, count * n, 1 / 6, "sixth {} was drawn")


def expect_pairs(pairs):
    """For samples of 2 from 2."""
    expect_frequency(np.sum(pairs), 2 * len(pairs), 1 / 2, "row 1 was drawn")
    expect_frequency(sum(a == b for a, b in pairs), len(pairs), 1 / 2, "both draws were the same")


@points("bootstrap_indices", 0.5)
def test_sample_sizes(student, random):
    """Samples of many sizes
    `n` sets the range and `size` the number of draws. Either may be the larger, or be 1."""
    sizes = [
        (1, 1),
        (1, 4),
        (6, 1),
        (2, 50),
        (50, 2),
        (7, 7),
        *random.randint(2, 60, (3, 2)).tolist(),
    ]
    list(samples(student, [(n, size, new_rng(random)) for n, size in sizes]))
    (sample,) = samples(student, [(70_000, 300, new_rng(random))])
    tenths = np.bincount(sample // 7000, minlength=10)
    expect_frequency(tenths, 300, 1 / 10, "tenth {} of the rows came up")


@points("bootstrap_indices", 0.5)
def test_every_index_alike(student, random):
    """Every index is equally likely
    That includes the first and the last, and each call with the same generator is a new draw."""
    (sample,) = samples(student, [(7, 4000, new_rng(random))])
    expect_frequency(np.bincount(sample, minlength=7), 4000, 1 / 7, "index {} came up")
    # Remainders of a draw below 100 or 256 make the first half of these rows twice as likely.
    for sample, n in zip(
        samples(student, [(n, 1200, new_rng(random)) for n in (66, 170)]), (66, 170), strict=True
    ):
        expect_frequency(np.sum(sample < n // 2), 1200, 1 / 2, "the first half came up")
    drawn = list(samples(student, [(24, 20, new_rng(random))] * 70))
    expect_frequency(np.bincount(np.ravel(drawn), minlength=24), 1400, 1 / 24, "index {} came up")
    # Even a generator seeded afresh with one of only 10,000 numbers repeats less often than this.
    repeats = len(drawn) - len({sample.tobytes() for sample in drawn})
    require(repeats <= 8, f"Of {len(drawn)} samples, {repeats} repeated an earlier one.")


@points("bootstrap_indices", 0.5)
def test_draws_are_independent(student, random):
    """No draw depends on another
    Repeats are neither avoided nor forced, and `rng` is the only source of chance."""
    for n, size in ((1500, 1500), (1000, 700), (300, 900)):
        seed = random.randint(10**6)
        first, again = samples(student, [(n, size, np.random.default_rng(seed)) for _ in "ab"])
        require(np.array_equal(first, again), "The same seed gave two different samples.")
        distinct = len(np.unique(first))
        expect_frequency(distinct, n, chance_of_being_drawn(n, size), "a row was in the sample")
    expect_bootstraps(list(samples(student, [(600, 600, new_rng(random))] * 12)))
    expect_pairs(list(samples(student, [(2, 2, new_rng(random))] * 50)))


@points("out_of_bag", 0.5)
def test_bags_of_any_length(student, reference, random):
    """Bags of any length
    `indices` may be shorter or longer than n, in any order, with repeats."""
    sizes = [(10, 10), (25, 6), (6, 9), (300, 200)]
    expect_out_of_bag(
        student, reference, [(n, random.randint(1, n - 1, size)) for n, size in sizes]
    )


@points("out_of_bag", 0.5)
def test_full_and_thin_bags(student, reference, random):
    """Every row drawn, or only one
    The result may be empty, and the first and last rows are like any other."""
    cases = [(1, [0]), (2, [0]), (2, [1]), (6, [5, 5, 5]), (6, [0] * 6), (5, random.permutation(5))]
    cases += [(4, [3, 1, 0, 2, 2, 1]), (3, [0] * 256 + [2]), (4, [1, 1, 1, 1, 3])]
    expect_out_of_bag(student, reference, [(n, np.array(indices)) for n, indices in cases])


@points("majority_vote", 0.6)
def test_close_votes(student, random):
    """Close votes among several classes
    Every model counts once, and the winner need not have half of the votes."""
    tables = [every_ballot([0, 1], 3), every_ballot([0, 1, 2], 4), random.randint(4, size=(6, 6))]
    expect_votes(student, [*tables, np.column_stack([PLURALITY, 4 - PLURALITY[::-1]])])


@points("majority_vote", 0.6)
def test_any_labels(student, random):
    """Any labels
    Negative or large integers, and strings of different lengths, come back as they are."""
    kinds = (WORDS, [-1, 1], [-7, 0, 40], [100_001, 100_002], ["1", "01", "B", "b"])
    expect_votes(student, [every_ballot(labels, 3) for labels in kinds])
    expect_votes(student, [random.choice(WORDS, (7, 9))])


@points("majority_vote", 0.4)
def test_ties_and_shapes(student, random):
    """Tied votes, one model, one column and many models
    A tie goes to any of the tied labels, and the result always has one label a column."""
    tables = [every_ballot([-1, 1], 2), every_ballot([2, 8, 5], 2), every_ballot(WORDS[::2], 4)]
    tables += [random.randint(5, size=shape) for shape in ((1, 4), (5, 1), (1, 1))]
    expect_votes(student, [*tables, np.repeat([[3, 1], [1, 3]], [260, 40], axis=0)])


@points("bagging_predict", 0.7)
def test_models_and_rows(student, random):
    """Any number of models, rows and columns
    Each new model gets `len(X_train)` rows with their own labels, and all of `X_test`."""
    for n, columns, m, n_models in ((12, 3, 5, 4), (5, 1, 9, 1), (9, 2, 1, 2), (1, 2, 2, 2)):
        X = random.permutation(n * columns).reshape(n, columns) / 4 - 1.3
        queries = random.randn(m, columns).round(2)
        queries[-1] = queries[0]
        trial = Trial(X, WORDS[random.permutation(n) % 4], queries, n_models)
        expect_bagging(student, trial, new_rng(random))


@points("bagging_predict", 0.7)
def test_models_that_disagree(student, random):
    """Models that disagree
    Every model has one vote, and labels may be any integers or strings."""
    tables = [every_ballot([-3, 0, 8], 4), every_ballot(WORDS[::3], 3), PLURALITY[:, None] * 500]
    for votes in tables:
        expect_bagging(student, scripted(votes), new_rng(random))


@points("bagging_predict", 0.8)
def test_bags_are_bootstraps(student, random):
    """The samples are independent bootstrap samples
    Each is drawn afresh from all the rows alike, whatever their labels, even for a lone model."""
    rng, n = new_rng(random), 600
    bags = expect_bagging(student, numbered(n, 4), rng)
    expect_bootstraps(bags)
    following = expect_bagging(student, numbered(n, 4), rng)
    require(following != bags, "A second call with the same generator drew the same samples.")
    (alone,) = expect_bagging(student, numbered(40, 1), rng)
    require(
        len(set(alone)) < 40, "A lone model was given no row twice, which chance cannot explain."
    )
    # The two rows are two classes, so drawing by class, or again if one is missing, never repeats
    # a row. 38 samples are the fewest in which chance cannot explain that.
    expect_pairs(expect_bagging(student, numbered(2, 38), rng))
