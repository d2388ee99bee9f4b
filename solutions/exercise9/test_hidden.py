import numpy as np

from grader import agree, expect, points

from .test_public import (
    SCORES,
    beliefs,
    expect_labels,
    expect_lazy,
    expect_scores,
    fitted,
    sample,
    wide,
)


def odd_data(random):
    """Awkward codes and labels, values never seen, a constant column, one class and one row."""
    X, y, queries = sample(random, [-20, 3, 10**9], [6, 1, 4], [4, 1, 3], 4)
    queries[0], queries[1, 0] = [9, 9, -1], 1.5
    yield X * [0.25, 1, 1000] - 1, y, queries * [0.25, 1, 1000] - 1
    yield sample(random, ["spam"], [4], [3], 1)
    yield np.array([[2.0, 5.0]]), np.array([7]), np.array([[2.0, 2.0]])


def expect_eager(model, reference, *data):
    expect_scores(model, reference, *data)
    expect_labels(model, reference, *data)


@points("posterior", 0.5)
def test_many_hypotheses(student, reference, random):
    """Any number of hypotheses
    Weigh each likelihood by its prior, and make the results sum to 1."""
    agree(student.posterior, reference.posterior, [beliefs(random, k) for k in (4, 2, 12, 1)])


@points("posterior", 0.5)
def test_ruled_out(student, reference, random):
    """Rare and impossible hypotheses
    A prior or a likelihood may be tiny, or 0."""
    likelihood = random.uniform(0.3, 0.9, 4).round(2)
    cases = [
        (np.array([0, 0.5, 0.2, 0.3]), likelihood * [1, 1, 0, 1]),
        (np.array([0.0001, 0.9999]), np.array([1, 0.01])),
    ]
    agree(student.posterior, reference.posterior, cases)


@points("binomial_pmf", 0.5)
def test_many_trials(student, reference, random):
    """Up to a hundred trials
    Give every k from 0 to n. The coefficients outgrow NumPy's integers."""
    cases = [(n, round(random.uniform(0.3, 0.45), 3)) for n in (12, 30, 100)]
    agree(student.binomial_pmf, reference.binomial_pmf, cases)


@points("binomial_pmf", 0.5)
def test_sure_things(student, reference, random):
    """One trial, and sure things
    With p = 0 or p = 1, one outcome has all the probability."""
    cases = [(1, round(random.uniform(0.6, 0.9), 2)), (4, 0.0), (5, 1.0), (9, 0.99)]
    agree(student.binomial_pmf, reference.binomial_pmf, cases)


@points("normal_approximation", 0.5)
def test_any_range(student, reference, random):
    """Ranges below, around and above the mean
    Widen the range by a half at each end, and measure it in standard deviations."""
    p = round(random.uniform(0.28, 0.32), 3)
    cases = [(100, p, 22, 27), (100, p, 26, 35), (50, 1 - p, 38, 44), (10000, 0.4, 3950, 4020)]
    agree(student.normal_approximation, reference.normal_approximation, cases)


@points("normal_approximation", 0.5)
def test_narrow_and_full_ranges(student, reference, random):
    """A single count, and ranges that reach 0 or n
    The same formula holds for them all, however poor the approximation."""
    p = round(random.uniform(0.1, 0.25), 2)
    cases = [(30, p, 5, 5), (6, p, 0, 1), (5, 1 - p, 3, 5), (1, p, 0, 1)]
    agree(student.normal_approximation, reference.normal_approximation, cases)


@points("lazy_log_scores", 0.5)
def test_lazy_any_alpha(student, reference, random):
    """Several classes, and any alpha
    Smooth with the number of values in the whole column. The prior is plain. Sort the classes."""
    X, y, queries = sample(random, ["a", "fig", "pear"], [9, 2, 14], [2, 5, 4, 3], 2)
    expect_lazy(student, reference, X, y, queries)
    expect_lazy(student, reference, X, y, queries, round(random.uniform(0.1, 0.8), 2))
    expected = reference.lazy_log_scores(X, y, queries[0], 3)
    expect(student.lazy_log_scores(X, y, queries[0], alpha=3), expected, **SCORES)


@points("lazy_log_scores", 0.5)
def test_lazy_odd_data(student, reference, random):
    """Odd codes, new values and tiny samples
    Codes may be negative or fractional. A value never seen has a count of 0, and still counts."""
    for data in odd_data(random):
        expect_lazy(student, reference, *data, 0.7)


@points("lazy_log_scores", 0.5)
def test_lazy_many_features(student, reference, random):
    """Very many features
    The product of the probabilities is too small for a float. The sum of their logs is not."""
    X, y, queries, alpha = wide(random)
    expect_lazy(student, reference, X, y, queries[:1], alpha)


@points("NaiveBayes", 0.5)
def test_eager_any_alpha(student, reference, random):
    """Several classes, and any alpha
    The scores follow the same rules as the lazy ones, and the highest decides the label."""
    X, y, queries = sample(random, ["a", "fig", "pear"], [9, 2, 14], [2, 5, 4, 3], 12)
    alpha = round(random.uniform(0.1, 0.8), 2)
    expect_eager(fitted(student, X, y), reference, X, y, queries)
    expect_eager(fitted(student, X, y, alpha=alpha), reference, X, y, queries, alpha)


@points("NaiveBayes", 0.5)
def test_eager_odd_data(student, reference, random):
    """Odd codes, new values and ties
    Codes may be negative or fractional. A value never seen has a count of 0, and still counts."""
    tied = np.array([[0.0], [0.0], [1.0]]), np.array([5, 8, 2]), np.array([[0.0], [1.0]])
    for data in (*odd_data(random), tied):
        expect_eager(fitted(student, *data[:2], 2), reference, *data, 2)


@points("NaiveBayes", 0.5)
def test_eager_many_features(student, reference, random):
    """Very many features
    Stay with logarithms in both `log_scores` and `predict`: the probabilities underflow."""
    X, y, queries, alpha = wide(random)
    expect_eager(fitted(student, X, y, alpha), reference, X, y, queries[1:], alpha)


@points("NaiveBayes", 0.5)
def test_no_memory(student, reference, random):
    """Asking twice, fitting again, and two models
    A query leaves the model as it was, `fit` starts afresh, and models share nothing."""
    first, second = (
        sample(random, [1, 2, 4], [3, 5, 2], [3, 4], 3),
        sample(random, [2, 6], [6, 3], [2, 3, 3], 3),
    )
    one, other = fitted(student, *first[:2]), fitted(student, *second[:2], 0.5)
    expect_eager(one, reference, *first)
    expect_scores(one, reference, *first)
    expect_scores(other, reference, *second, 0.5)
    one.fit(*second[:2])
    expect_eager(one, reference, *second)
