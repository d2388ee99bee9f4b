from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from support import BUNDLED_COURSE, grade_source, reference_source, tasks_of

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise1")


@pytest.fixture(scope="module")
def reference():
    return load_module(EXERCISE, EXERCISE.reference)


@pytest.fixture(scope="module")
def oracle():
    return load_module(EXERCISE, EXERCISE.private / "oracle.py")


@pytest.mark.parametrize("n", [1, 3, 20])
def test_standardize_matches_scikit_learn(reference, n):
    rng = np.random.default_rng(n)
    train = rng.normal(size=(n, 5)) * [1, 300, 1e-7, 0, 0] + [0, -900, 0, 0.1, 7]
    test = rng.normal(size=(4, 5))
    scaler = StandardScaler().fit(train)
    for actual, rows in zip(reference.standardize(train, test), (train, test), strict=True):
        np.testing.assert_allclose(actual, scaler.transform(rows), atol=1e-9)


@pytest.mark.parametrize("p", [1, 1.5, 2, 3, 20])
def test_distances_and_predictions_match_the_libraries(reference, p):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 4)), rng.choice(["ox", "heron"], 30)
    queries = np.vstack([X[:3], rng.normal(size=(20, 4))])
    distances = reference.minkowski_distances(queries, X, p)
    np.testing.assert_allclose(distances, cdist(queries, X, "minkowski", p=p))
    for k in (1, 5, 29):
        expected = KNeighborsClassifier(k, p=p, algorithm="kd_tree").fit(X, y).predict(queries)
        assert reference.KNNClassifier(k, p).fit(X, y).predict(queries).tolist() == list(expected)


def test_possible_winners_are_those_of_every_valid_choice_of_neighbours(oracle):
    rng = np.random.default_rng(0)
    for _ in range(300):
        tenths, y = rng.integers(-3, 4, (7, 2)), rng.integers(0, 4, 7)
        k, exact = int(rng.integers(1, 8)), np.abs(tenths).sum(axis=1).tolist()
        winners = set()
        for rows in combinations(range(7), k):
            if sum(exact[row] for row in rows) == sum(sorted(exact)[:k]):
                votes = Counter(y[list(rows)].tolist())
                winners |= {label for label in votes if votes[label] == max(votes.values())}
        # The shift blurs the ties by rounding.
        found = oracle.possible_winners(tenths / 10 + 0.7, y, np.full((1, 2), 0.7), k, 1)
        assert found == [sorted(winners)]


def test_the_small_examples_in_the_statement(reference):
    corner = [reference.minkowski_distances([[0, 0]], [[3, 4]], p).item() for p in (1, 2, 3, 20)]
    assert corner == pytest.approx([7, 5, 4.498, 4.001], abs=5e-4)
    fruit = np.array([[100.0, 7], [100, 9], [140, 7], [140, 9]])
    Z, query = reference.standardize(fruit, np.array([[140, 7.5]]))
    assert query.tolist() == [[1, -0.5]]
    assert reference.minkowski_distances(query, Z).round(2).tolist() == [[2.06, 2.5, 0.5, 1.5]]
    names = np.array(["lemon", "lemon", "apple", "lemon"])
    votes = [reference.KNNClassifier(k).fit(Z, names).predict(query).item() for k in (1, 3)]
    assert votes == ["apple", "lemon"]


def test_the_iris_example_in_the_statement(reference, oracle):
    X, y = load_iris(return_X_y=True)
    train, test, y_train, y_test = train_test_split(
        X[:, 2:], y, test_size=0.3, stratify=y, random_state=1
    )
    assert train.mean(axis=0).round(3).tolist() == [3.790, 1.197]
    assert train.std(axis=0).round(3).tolist() == [1.793, 0.763]
    Z_train, Z_test = reference.standardize(train, test)
    winners = oracle.possible_winners(Z_train, y_train, Z_test, 3, 2)
    assert all(label in choices for label, choices in zip(y_test, winners, strict=True))
    assert Counter(map(len, winners)) == {1: 44, 2: 1}


def test_the_picture_shows_real_flowers():
    picture = load_module(EXERCISE, EXERCISE.picture)
    X, y = load_iris(return_X_y=True)
    flowers = np.column_stack([X[:, 2:], y]).tolist()
    assert all(row in flowers for row in np.column_stack([picture.X, picture.Y]).tolist())


def test_one_neighbour_too_many_is_named_when_ties_go_to_the_farther_label(grader):
    source = reference_source("exercise1").replace(": self.k]", ": self.k + 1]")
    source = source.replace(
        "Counter(ballot).most_common(1)[0][0]", "sorted(Counter(ballot), key=ballot.count)[-1]"
    )
    task = tasks_of(grade_source(grader, "exercise1", source))["KNNClassifier"]
    assert task.diagnosis.id == "one-neighbour-too-many"
