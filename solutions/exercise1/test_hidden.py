import numpy as np

from grader import agree, as_array, as_parts, expect, points, require

from .test_public import NEAR_ZERO, SCALED, column, expect_knn, expect_votes, fitted, table, varied

# Fixed, so that the expanded Euclidean formula dips below 0 on several of them under every seed.
AWKWARD = np.sin(np.arange(1.0, 121.0) ** 2).reshape(20, 6) * 9
TWINS = np.vstack([AWKWARD, AWKWARD[:10] + 1e-10])


def ballots(*labels):
    """Rows and a query for each string of labels, which lists them from nearest to farthest."""
    X = column(*(50 * i + j + 1 for i, ballot in enumerate(labels) for j in range(len(ballot))))
    y = np.array([int(label) for label in "".join(labels)])
    return X, y, column(*range(0, 50 * len(labels), 50))


@points("standardize", 1)
def test_shapes_and_units(student, reference, random):
    """Columns in different units
    Each column has its own mean and deviation, for any number of rows and columns."""
    units, offsets = np.array([1, 300, 0.1, 5, 1, 2]), np.array([0, -900, 0.5, 100, -20, 0])
    cases = [
        (varied(random, 2, 1), table(random, 3, 1)),
        (varied(random, 4, 4), table(random, 4, 4)),
        (varied(random, 5, 2), table(random, 1, 2, spread=80)),
        (varied(random, 25, 6) * units + offsets, table(random, 4, 6) * units),
        (column(-3, 3, 3, -3, 0), column(2, 2)),
    ]
    agree(student.standardize, reference.standardize, cases, **SCALED)


@points("standardize", 0.5)
def test_constant_columns(student, reference, random):
    """Constant columns
    Such a column is only centred, in both arrays, even if its deviation rounds above 0."""
    # However three of these are summed, their mean is off by one rounding step, under 1e-13.
    rounding = np.tile([0.1, -0.7, 3.3, 43.2], (3, 1))
    mixed = varied(random, 7, 4) * [1, 0, 1, 0] + [0, 0, 0, random.randint(2, 9)]
    mixed[1:, 2] = mixed[0, 2]
    mixed[3, 2] += 1
    cases = [
        (mixed, table(random, 3, 4)),
        (np.hstack([rounding, varied(random, 3, 1)]), table(random, 2, 5)),
        (table(random, 1, 3), table(random, 2, 3)),
    ]
    agree(student.standardize, reference.standardize, cases, **SCALED)


@points("standardize", 0.5)
def test_small_spread(student, reference, random):
    """Columns that vary only a little
    A column is constant only if its values are equal. Small or close values are still scaled."""
    steps = random.permutation([-3.0, -1.0, 1.0, 3.0])[:, None]
    close = (250_000 + steps / 8, column(250_001))
    agree(student.standardize, reference.standardize, [close], rtol=1e-3)
    # A deviation of 4e-7 clears any cut-off meant for rounding, up to np.isclose's 1e-8.
    train = np.hstack([steps * 2e-7, varied(random, 4, 1)])
    right, _ = reference.standardize(train, train)
    for part in as_parts(student.standardize(train, train.copy()), 2):
        Z = as_array(part, train.shape)
        shrunk = Z[:, 0].std()  # a permitted epsilon under the root shrinks it to 0.014
        require(0.01 < shrunk < 1.0001, "A column of small values is not scaled.", expected=right)
        expect(Z, right * [shrunk, 1], **SCALED)


@points("minkowski_distances", 1)
def test_many_shapes(student, reference, random):
    """Any number of rows and features
    Entry [i, j] belongs to A[i] and B[j], and every feature counts."""
    shapes = [(1, 4, 1, 2), (4, 1, 3, 1), (3, 3, 3, 2), (4, 4, 2, 1), (5, 7, 16, 2), (2, 3, 6, 3)]
    cases = [(table(random, m, d), table(random, n, d), p) for m, n, d, p in shapes]
    cases.append((table(random, 3, 2, spread=900), table(random, 2, 2, spread=900)))
    agree(student.minkowski_distances, reference.minkowski_distances, cases, **NEAR_ZERO)
    small = (varied(random, 3, 2) / 1000, (varied(random, 2, 2) - 4) / 1000)
    agree(student.minkowski_distances, reference.minkowski_distances, [small])


@points("minkowski_distances", 0.5)
def test_every_power(student, reference, random):
    """p from 1 to 20
    p need not be whole or even, and a large p is still not the largest difference."""
    A = np.vstack([table(random, 2, 3), [9.0, -9.0, 9.0]])
    B = np.vstack([table(random, 3, 3), [-6.0, 6.0, -6.0]])
    powers = [1.0, round(random.uniform(1.1, 1.9), 2), 2.0, 2.5, 5, random.randint(6, 20), 20]
    cases = [(A, B, p) for p in powers] + [(A / 40, B / 40, 12)]
    agree(student.minkowski_distances, reference.minkowski_distances, cases, **NEAR_ZERO)


@points("minkowski_distances", 0.5)
def test_equal_rows(student, reference, random):
    """Equal rows
    The distance between equal or nearly equal rows is about 0, and never NaN."""
    A = table(random, 3, 4)
    cases = [(A, A[[2, 0, 0]], p) for p in (1, 3, 20)] + [(A, A, 2), (AWKWARD, TWINS)]
    agree(student.minkowski_distances, reference.minkowski_distances, cases, **NEAR_ZERO)


@points("KNNClassifier", 0.75)
def test_values_of_k(student, reference, random):
    """k from 1 to all rows
    Exactly k rows vote, each with one vote, and the commonest label wins. By default k is 3."""
    X, y, queries = table(random, 15, 2), random.permutation(15) % 4, table(random, 8, 2)
    for k in (1, 8, 15):
        expect_knn(student, reference, X, y, queries, k)
    close_votes = ballots("01100", "10100", "10011", "01011", "00111", "11000")
    expect_knn(student, reference, *close_votes)
    expect_knn(student, reference, *ballots("0001111", "0122333", "4440012", "1133302"), k=7)


@points("KNNClassifier", 0.5)
def test_what_is_near(student, reference, random):
    """Distances in the classifier
    Use the given p (2 by default) and every feature, unscaled. A row is nearest to itself."""
    # From the origin, these are nearest for p = 1, 1.5, 2, 3 and 20 in turn.
    front = np.array([[1, 0], [0.9, 0.19], [-0.83, 0.39], [0.755, -0.56], [-0.69, -0.69]])
    X = np.hstack([np.zeros((5, 4)), front])
    queries = np.vstack([np.zeros(6), table(random, 3, 6, spread=1)])
    for power in ({"p": 1}, {"p": 1.5}, {}, {"p": 3}, {"p": 20}):
        expect_knn(student, reference, X, random.permutation(5), queries, k=1, **power)
    X = np.vstack([[[0, 2, 0], [9, 0, 0]], table(random, 8, 3) * [60, 0.2, 0] + [0, 0, 50]])
    queries = np.vstack([np.zeros(3), table(random, 5, 3) * [60, 0.2, 1] + [0, 0, 50]])
    expect_knn(student, reference, X, np.arange(10), queries, 1, 2)
    expect_knn(student, reference, AWKWARD, np.arange(20), TWINS, 1)


@points("KNNClassifier", 0.5)
def test_labels(student, reference, random):
    """Any labels
    Labels may be negative or large integers, or strings of any length. Return them as they came."""
    X = varied(random, 9, 1)
    order = X[:, 0].argsort().argsort() // 3
    for names in ([-7, 70_001, -1], ["ox", "heron", "sea eagle"], ["1", "10", "02"]):
        expect_knn(student, reference, X, np.array(names)[order], np.sort(X, axis=0)[1::3])
    expect_knn(student, reference, X[:1], np.array([4]), X[1:2], k=1)


@points("KNNClassifier", 0.5)
def test_ties(student, reference, random):
    """Ties and repeated rows
    Break ties as you like, but exactly k rows vote, copies included, and a leading label wins."""
    expect_knn(student, reference, *ballots("100221", "1202011", "0011222", "2200111"), k=5)
    expect_knn(student, reference, *ballots("0122", "1200", "2011"), k=2)
    # A crowd at the last place, three rows at one distance, and copies of the query.
    X = column(1, 2, 3, 3, -3, -3, 51, 49, 51, 53, 54, 100, 100, 101, 102, 103)
    y = np.array([0, 0, 1, 1, 1, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 1])
    expect_knn(student, reference, X, y, column(0, 50, 100))
    X, queries = random.randint(0, 4, (14, 2)) / 10, random.randint(0, 4, (8, 2)) / 10
    expect_knn(student, reference, X, random.randint(0, 3, 14), queries, 4, 1)


@points("KNNClassifier", 0.25)
def test_no_memory(student, reference, random):
    """Refitting, and two models at once
    A fit replaces the last one, a prediction leaves no trace, and models share nothing."""
    X, y = varied(random, 6, 2), random.permutation(6)
    other_X, other_y = X[::-1] + 0.01, np.array([9, 8, 8, 8, 8, 7])
    model = fitted(student, X, y, k=1)
    other = fitted(student, other_X, other_y, k=5, p=1)
    for queries in (X[:3], X[3:], X[:1]):
        expect_votes(reference, model.predict(queries), X, y, queries, k=1)
    expect_votes(reference, other.predict(X), other_X, other_y, X, k=5, p=1)
    for rows, labels in ((other_X, other_y), (X[:4, :1], np.array(list("abcd")))):
        model.fit(rows, labels)
        queries = X[:, : rows.shape[1]]
        expect_votes(reference, model.predict(queries), rows, labels, queries, k=1)
