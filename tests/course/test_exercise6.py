import runpy

import numpy as np
import pytest
from scipy import stats
from sklearn.neighbors import KNeighborsClassifier
from support import BUNDLED_COURSE

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise6")
reference = load_module(EXERCISE, EXERCISE.reference)
spies = load_module(EXERCISE, EXERCISE.public / "spies.py")


def test_pairs_of_draws_are_uniform():
    pairs = reference.bootstrap_indices(6, 20_000, np.random.default_rng(0)).reshape(-1, 2)
    assert stats.chisquare(np.bincount(pairs @ [6, 1], minlength=36)).pvalue > 0.001


def test_the_figures_for_three_samples_of_700():
    rng = np.random.default_rng(0)
    drawn = np.ones((300, 3, 1000), bool)
    for bag in drawn.reshape(-1, 1000):
        bag[reference.out_of_bag(1000, reference.bootstrap_indices(1000, 700, rng))] = False
    assert drawn.sum(axis=2).mean() == pytest.approx(503.6, abs=1)
    assert drawn.sum(axis=2).std() == pytest.approx(9, abs=0.7)
    masks = drawn[:, :2].all(axis=1), drawn.all(axis=1), ~drawn.any(axis=1)
    assert [mask.sum(axis=1).mean() for mask in masks] == pytest.approx([254, 128, 122], abs=2)


def test_the_small_worked_examples():
    assert reference.out_of_bag(5, np.array([3, 0, 3, 2, 0])).tolist() == [1, 4]
    votes = np.array([["cat", "dog", "ox"], ["cat", "ox", "dog"], ["dog", "ox", "dog"]])
    assert reference.majority_vote(votes).tolist() == ["cat", "ox", "dog"]


def test_winners_have_as_many_votes_as_scipy_s_mode():
    votes = np.random.default_rng(0).integers(-2, 3, (6, 200))
    support = (votes == reference.majority_vote(votes)).sum(axis=0)
    assert support.tolist() == stats.mode(votes).count.tolist()


def test_spies_and_the_stub_s_model_bag_as_scikit_learn_s_does():
    rng = np.random.default_rng(0)
    X, y, queries = rng.normal(size=(30, 3)), rng.integers(3, size=30), rng.normal(size=(20, 3))
    trial = spies.Trial(X, y, queries, 7)
    own = runpy.run_path(str(EXERCISE.stub))["NearestNeighbour"]
    expected, *others = (
        reference.bagging_predict(make_model, X, y, queries, 7, np.random.default_rng(1)).tolist()
        for make_model in (lambda: KNeighborsClassifier(1), own, spies.MakeModel(trial))
    )
    assert others == [expected, expected]
    assert reference.majority_vote(np.transpose(trial.ballots())).tolist() == expected


def test_no_vote_in_a_probe_is_tied():
    for table in load_module(EXERCISE, EXERCISE.probes).TABLES:
        for column in table.T:
            counts = np.unique(column, return_counts=True)[1]
            assert len(set(counts)) == len(counts)
