import numpy as np

from grader import agree, as_labels, expect, points, require

SCORES = {"rtol": 1e-5, "atol": 1e-5}  # room for an epsilon in each of many logarithms
# Feature 0 has three values, of which class 1 shows only two.
X = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [2.0, 1.0], [0.0, 0.0], [1.0, 0.0]])
Y = np.array([1, 0, 0, 0, 0, 1])
QUERIES = np.array([[0.0, 0.0], [2.0, 1.0], [1.0, 0.0]])


def beliefs(random, k):
    weights = random.randint(1, 9, k)
    return weights / weights.sum(), random.uniform(0.1, 1, k).round(2)


def sample(random, labels, sizes, n_values, m):
    """`(X, y, queries)`. Each column shows all its values, and the last label comes first."""
    y = np.repeat(labels, sizes)[::-1]
    y[1:] = random.permutation(y[1:])
    columns = [np.append(np.arange(v), random.randint(0, v, len(y) - v)) for v in n_values]
    X = np.column_stack([random.permutation(column) for column in columns])
    return X.astype(float), y.copy(), random.randint(0, n_values, (m, len(n_values))).astype(float)


def wide(random):
    """`(X, y, queries, alpha)` whose products all underflow. Query i is most like row i."""
    X = random.rand(3, 135).argsort(axis=0).astype(float)
    sources = [np.repeat(np.roll([0, 1, 2], -i), [50, 45, 40]) for i in range(3)]
    return X, np.array([0, 1, 2]), X[sources, np.arange(135)], 1e-4


def expect_lazy(student, reference, X, y, queries, *alpha):
    cases = [(X, y, x, *alpha) for x in queries]
    agree(student.lazy_log_scores, reference.lazy_log_scores, cases, **SCORES)


def fitted(student, X, y, *args, **kwargs):
    model = student.NaiveBayes(*args, **kwargs)
    model.fit(X, y)
    return model


def expect_scores(model, reference, *data):
    expect(model.log_scores(data[2]), reference.score_table(*data), **SCORES)


def expect_labels(model, reference, X, y, queries, *alpha):
    """Any label passes whose score is the highest, to within rounding."""
    labels = as_labels(model.predict(queries), (len(queries),)).tolist()
    table, classes = reference.score_table(X, y, queries, *alpha), np.unique(y)
    winners = [classes[np.isclose(row, row.max(), **SCORES)].tolist() for row in table]
    right = [a if a in best else best[0] for a, best in zip(labels, winners, strict=True)]
    expect(labels, right, "A prediction is not the label with the highest score.")


@points("posterior", 0.5)
def test_bayes_rule(student, reference, random):
    """Two and three hypotheses"""
    cases = [(np.array([0.2, 0.8]), np.array([0.9, 0.3])), beliefs(random, 3)]
    agree(student.posterior, reference.posterior, cases)


@points("binomial_pmf", 0.5)
def test_few_trials(student, reference, random):
    """A few trials"""
    cases = [(2, 0.1), (3, 0.2), (random.randint(4, 8), round(random.uniform(0.6, 0.9), 2))]
    agree(student.binomial_pmf, reference.binomial_pmf, cases)


@points("normal_approximation", 0.5)
def test_range_of_successes(student, reference, random):
    """A range of successes"""
    cases = [(16, 0.5, 7, 9), (25, 0.2, 5, 8), (40, round(random.uniform(0.6, 0.7), 2), 22, 27)]
    agree(student.normal_approximation, reference.normal_approximation, cases)


@points("lazy_log_scores", 0.5)
def test_add_one(student, reference, random):
    """Add-one smoothing, which is the default"""
    expect_lazy(student, reference, X, Y, QUERIES)
    expect_lazy(student, reference, *sample(random, [0, 1], [3, 5], [3, 4], 1))


@points("lazy_log_scores", 0.5)
def test_other_alpha(student, reference, random):
    """Another alpha, words for labels, and a value never seen"""
    expect_lazy(student, reference, X, Y, np.array([[0.0, 0.0], [7.0, 1.0]]), 0.5)
    expect_lazy(student, reference, *sample(random, ["ham", "spam"], [5, 2], [4, 3], 1), 2.0)


@points("NaiveBayes", 0.5)
def test_eager_scores(student, reference, random):
    """The eager scores are the lazy ones"""
    expect_scores(fitted(student, X, Y), reference, X, Y, QUERIES)
    expect_scores(fitted(student, X, Y, 0.5), reference, X, Y, np.array([[7.0, 1.0]]), 0.5)
    data = sample(random, [0, 1], [3, 5], [3, 4], 3)
    expect_scores(fitted(student, *data[:2]), reference, *data)


@points("NaiveBayes", 0.5)
def test_predictions(student, reference, random):
    """fit returns the model, and predict gives labels"""
    for data in (X, Y * 2 - 1, QUERIES), sample(random, ["a", "b", "c"], [3, 4, 3], [3, 4], 5):
        model = student.NaiveBayes()
        require(model.fit(*data[:2]) is model, "`fit` must return `self`.")
        expect_labels(model, reference, *data)
