import runpy

import numpy as np
import pytest
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from support import BUNDLED_COURSE

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise5")
reference = load_module(EXERCISE, EXERCISE.reference)
spies = load_module(EXERCISE, EXERCISE.public / "spies.py")
example = load_module(EXERCISE, EXERCISE.public_checks)
stub = runpy.run_path(str(EXERCISE.stub))
SKLEARN = {"NearestNeighbour": lambda: KNeighborsClassifier(1), "NearestMean": NearestCentroid}


def sample(seed):
    rng = np.random.default_rng(seed)
    codes = rng.permutation(41) % 3
    X = rng.normal(size=(41, 3)) + codes[:, None]
    return X, np.array(["ox", "heron", "cat"])[codes], reference.kfold_indices(41, 4, rng)


def test_fold_sizes_are_those_of_scikit_learn():
    for n in range(2, 16):
        for k in range(2, n + 1):
            folds = reference.kfold_indices(n, k, np.random.default_rng(n))
            sizes = sorted(len(test) for _, test in KFold(k).split(range(n)))
            assert sorted(len(test) for _, test in folds) == sizes
            assert sorted(np.concatenate([test for _, test in folds])) == list(range(n))
            assert all(sorted([*train, *test]) == list(range(n)) for train, test in folds)


def test_k_equal_to_n_is_leave_one_out():
    for ours, theirs in zip(
        reference.kfold_indices(6, 6), LeaveOneOut().split(range(6)), strict=True
    ):
        assert list(map(list, ours)) == list(map(list, theirs))


@pytest.mark.parametrize("model", SKLEARN)
@pytest.mark.parametrize("seed", range(3))
def test_spies_and_stub_models_score_as_scikit_learn_does(model, seed):
    X, y, folds = sample(seed)
    expected = cross_val_score(SKLEARN[model](), X, y, cv=folds)
    for make_model in (SKLEARN[model], stub[model], spies.MakeModel(model)):
        assert reference.cross_val_scores(make_model, X, y, folds) == pytest.approx(expected)


def test_the_worked_example():
    data = example.X, example.Y, example.FOLDS
    scores = {name: reference.cross_val_scores(stub[name], *data) for name in SKLEARN}
    assert scores["NearestNeighbour"] == pytest.approx([2 / 3, 1, 0.5])
    assert scores["NearestMean"] == pytest.approx([1, 1, 0.5])
    assert [round(row.mean(), 3) for row in scores.values()] == [0.722, 0.833]
    assert reference.select_model({name: stub[name] for name in SKLEARN}, *data) == "NearestMean"


def test_rigged_candidates_get_the_hits_they_are_given():
    hits, sizes = {"a": (0, 4, 2), "b": (3, 1, 7)}, (3, 5, 7)
    candidates, *data = spies.rigged(hits, sizes)
    for name, make_model in candidates.items():
        assert reference.cross_val_scores(make_model, *data) * sizes == pytest.approx(hits[name])


def test_the_order_of_training_rows_decides_no_tie():
    X, y = np.array([[0.0], [0.0], [2.0]]), np.array([5, 3, 8])
    models = [spies.MakeModel("NearestNeighbour")().fit(X[::step], y[::step]) for step in (1, -1)]
    assert [model.predict([[0.0], [1.0]]).tolist() for model in models] == [[3, 3], [3, 3]]
