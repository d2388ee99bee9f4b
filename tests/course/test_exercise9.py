import numpy as np
import pytest
from scipy import stats
from sklearn.naive_bayes import CategoricalNB
from support import BUNDLED_COURSE

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise9")


@pytest.fixture(scope="module")
def reference():
    return load_module(EXERCISE, EXERCISE.reference)


def digits(*columns):
    return np.array([list(column) for column in columns], float).T


@pytest.mark.parametrize(("n", "p"), [(1, 0.3), (7, 0.0), (7, 1.0), (40, 0.85), (100, 0.5)])
def test_the_binomial_matches_scipy(reference, n, p):
    np.testing.assert_allclose(reference.binomial_pmf(n, p), stats.binom.pmf(range(n + 1), n, p))


@pytest.mark.parametrize(("n", "p", "low", "high"), [(5, 0.1, 0, 5), (900, 0.7, 610, 622)])
def test_the_approximation_matches_scipy(reference, n, p, low, high):
    binomial = stats.binom(n, p)
    below, above = stats.norm(binomial.mean(), binomial.std()).cdf([low - 0.5, high + 0.5])
    assert reference.normal_approximation(n, p, low, high) == pytest.approx(above - below)


@pytest.mark.parametrize(("d", "alpha"), [(1, 1.0), (4, 0.2), (900, 3.0)])
def test_lazy_and_eager_agree_with_scikit_learn(reference, d, alpha):
    rng = np.random.default_rng(d)
    X = rng.integers(0, rng.integers(2, 5, d), (90, d)).astype(float)
    y = rng.choice(["pear", "a", "fig"], 90, p=[0.5, 0.2, 0.3])
    queries, authority = X[:5], CategoricalNB(alpha=alpha).fit(X, y)
    expected, eager = authority.predict_joint_log_proba(queries), reference.NaiveBayes(alpha)
    np.testing.assert_allclose(eager.fit(X, y).log_scores(queries), expected)
    np.testing.assert_allclose(
        [reference.lazy_log_scores(X, y, x, alpha) for x in queries], expected
    )
    assert eager.predict(queries).tolist() == authority.predict(queries).tolist()


def test_the_small_figures_in_the_statement(reference):
    assert reference.posterior([0.01, 0.99], [0.9, 0.05]) == pytest.approx([2 / 13, 11 / 13])
    assert reference.binomial_pmf(3, 0.2) == pytest.approx([0.512, 0.384, 0.096, 0.008])
    assert round(reference.normal_approximation(100, 0.5, 45, 55), 5) == 0.72867
    assert round(reference.binomial_pmf(100, 0.5)[45:56].sum(), 5) == 0.72875


@pytest.mark.parametrize(
    ("alpha", "products", "share"), [(1, [8 / 135, 1 / 30], 0.64), (1e-12, [1 / 15, 1 / 45], 0.75)]
)
def test_li_hangs_example(reference, alpha, products, share):
    X = digits("111112222233333", "011000112221122")
    y = np.array([-1, -1, 1, 1, -1, -1, -1, 1, 1, 1, 1, 1, 1, 1, -1])
    found = np.exp(reference.lazy_log_scores(X, y, np.array([2.0, 0.0]), alpha))
    assert found == pytest.approx(products)
    prior = np.array([6, 9]) / 15
    assert reference.posterior(prior, found / prior)[0] == pytest.approx(share)
    assert reference.NaiveBayes(alpha).fit(X, y).predict(np.array([[2.0, 0.0]])).tolist() == [-1]


def test_mitchells_tennis_table(reference):
    """Machine Learning (1997), table 3.2, with values numbered in order of appearance."""
    X = digits("00122210020112", "00012221211101", "00001110111010", "01000110001101")
    model = reference.NaiveBayes(1e-12).fit(X, np.array(list("NNYYYNYNYYYYYN")))
    sunny_cool_high_strong = np.array([[0.0, 2.0, 0.0, 1.0]])
    assert np.exp(model.log_scores(sunny_cool_high_strong)[0]) == pytest.approx([18 / 875, 1 / 189])
