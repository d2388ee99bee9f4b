"""Labels are turned into codes, so that `np.bincount` can count them, and back at the end."""

import numpy as np


def bootstrap_indices(n, size, rng):
    return rng.choice(n, size)


def out_of_bag(n, indices):
    return np.where(np.isin(np.arange(n), indices, invert=True))[0]


def majority_vote(predictions):
    labels, codes = np.unique(predictions, return_inverse=True)
    codes = codes.reshape(np.shape(predictions))
    return labels[np.apply_along_axis(lambda column: np.bincount(column).argmax(), 0, codes)]


def bagging_predict(make_model, X_train, y_train, X_test, n_models, rng):
    labels, codes = np.unique(y_train, return_inverse=True)
    votes = []
    for seed in rng.integers(2**63, size=n_models):
        bag = bootstrap_indices(len(codes), len(codes), np.random.default_rng(seed))
        votes.append(make_model().fit(X_train[bag], codes[bag]).predict(X_test))
    return labels[majority_vote(np.stack(votes))]
