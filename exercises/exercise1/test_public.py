import numpy as np

from grader import agree, as_labels, expect, fail, points, require

# Wide enough for an epsilon under the root, and for a clamped shortcut between equal rows.
SCALED = {"rtol": 1e-5, "atol": 1e-5}
NEAR_ZERO = {"atol": 5e-5}


def table(random, rows, columns, spread=5):
    return random.uniform(-spread, spread, (rows, columns)).round(2)


def varied(random, rows, columns):
    """A table in which no column is constant, or close to it."""
    steps = [random.permutation(rows) for _ in range(columns)]
    return (np.transpose(steps) + random.uniform(0, 0.7, (rows, columns)) - 2).round(2)


def column(*values):
    return np.array(values, float)[:, None]


def fitted(student, X, y, *args, **kwargs):
    """Not chained, so that a `fit` that returns nothing costs one check and not all."""
    model = student.KNNClassifier(*args, **kwargs)
    model.fit(X, y)
    return model


def expect_votes(reference, predicted, X, y, queries, k=3, p=2):
    """Any label passes that wins under some way of breaking the ties."""
    labels = as_labels(predicted, (len(queries),)).tolist()
    winners = reference.possible_winners(X, y, queries, k, p)
    wrong = [i for i, label in enumerate(labels) if label not in winners[i]]
    if wrong:
        i = wrong[0]
        right = [a if a in w else w[0] for a, w in zip(labels, winners, strict=True)]
        fail(
            f"For query {i}, {queries[i].tolist()}, the vote with k = {k} and p = {p} gives "
            f"{' or '.join(map(repr, winners[i]))}, not {labels[i]!r}.",
            expected=np.array(right).astype(y.dtype),
            actual=predicted,
        )


def expect_knn(student, reference, X, y, queries, *args, **kwargs):
    predicted = fitted(student, X, y, *args, **kwargs).predict(queries)
    expect_votes(reference, predicted, X, y, queries, *args, **kwargs)


@points("standardize", 0.5)
def test_training_statistics(student, reference, random):
    """Both arrays are scaled by the training rows"""
    cases = [
        (column(1, 5), column(4, 9)),
        (np.array([[0.0, 10.0], [0.0, 40.0], [3.0, 10.0]]), np.array([[2.0, 30.0]])),
        (varied(random, 5, 3), table(random, 2, 3)),
    ]
    agree(student.standardize, reference.standardize, cases, **SCALED)


@points("standardize", 0.5)
def test_constant_column(student, reference, random):
    """A constant column is only centred"""
    cases = [
        (np.array([[7.0, 1.0], [7.0, 5.0]]), np.array([[9.0, 4.0]])),
        (column(0.1, 0.1, 0.1), column(0.6)),
        (np.hstack([varied(random, 3, 1), column(2, 2, 2)]), table(random, 2, 2)),
    ]
    agree(student.standardize, reference.standardize, cases, **SCALED)


@points("minkowski_distances", 0.5)
def test_euclidean(student, reference, random):
    """Euclidean distances, by default"""
    A, B = np.array([[0.0, 0.0], [3.0, 0.0]]), np.array([[3.0, -4.0], [0.0, 4.0], [1.0, 0.0]])
    cases = [(A[:1], B[:1]), (A, B), (table(random, 3, 3), table(random, 2, 3))]
    agree(student.minkowski_distances, reference.minkowski_distances, cases, **NEAR_ZERO)


@points("minkowski_distances", 0.5)
def test_other_powers(student, reference, random):
    """Other values of p"""
    A, B = np.array([[0.0, 0.0]]), np.array([[3.0, -4.0], [1.0, 1.0]])
    expect(student.minkowski_distances(A, B, p=1), [[7.0, 2.0]])
    cases = [(A, B, 3), (A, B, 1.5), (table(random, 2, 3), table(random, 3, 3), 4)]
    agree(student.minkowski_distances, reference.minkowski_distances, cases, **NEAR_ZERO)


@points("KNNClassifier", 0.75)
def test_vote(student, reference, random):
    """The k nearest rows vote"""
    X, y = column(1, 4, 5, 8, 10), np.array([0, 1, 1, 0, 0])
    for k in (1, 3, 5):
        expect_knn(student, reference, X, y, column(0, 4.2, 9.5), k=k)
    X, y = table(random, 9, 2), random.permutation(9) % 3
    expect_knn(student, reference, X, y, table(random, 6, 2))


@points("KNNClassifier", 0.5)
def test_distance_and_labels(student, reference, random):
    """p decides what is near, and labels may be words"""
    X, y = np.array([[3.0, 3.0], [5.0, 0.0]]), np.array(["fig", "cherry"])
    for p in (2, 1):
        expect_knn(student, reference, X, y, np.array([[0.0, 0.0], [6.0, 0.0]]), k=1, p=p)
    X, y = table(random, 8, 3), random.permutation(8) % 2 * 2 - 1
    expect_knn(student, reference, X, y, table(random, 5, 3), k=3, p=1)


@points("KNNClassifier", 0.25)
def test_fit_returns_the_model(student, reference, random):
    """fit returns the model"""
    y = np.array([0, 1, 1])
    for X in (column(1, 2, 4), table(random, 3, 1)):
        model = student.KNNClassifier(k=1)
        require(model.fit(X, y) is model, "`fit` must return `self`, so that calls can be chained.")
        expect_votes(reference, model.predict(X), X, y, X, k=1)
