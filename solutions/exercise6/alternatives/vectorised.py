"""Whole-array steps, with counts drawn at once and so sorted samples. No task calls another."""

import numpy as np


def bootstrap_indices(n, size, rng):
    return np.repeat(np.arange(n), rng.multinomial(size, np.full(n, 1 / n)))


def out_of_bag(n, indices):
    return np.flatnonzero(np.bincount(indices, minlength=n) == 0)


def majority_vote(predictions):
    classes = np.unique(predictions)
    winners = classes[(predictions[..., None] == classes).sum(axis=0).argmax(axis=1)]
    return winners.astype(float) if winners.dtype.kind == "i" else winners


def bagging_predict(make_model, X_train, y_train, X_test, n_models, rng):
    classes, n = np.unique(y_train), len(y_train)
    tally = np.zeros((len(X_test), len(classes)))
    for bag in (rng.random((n_models, n)) * n).astype(int):
        tally += make_model().fit(X_train[bag], y_train[bag]).predict(X_test)[:, None] == classes
    return classes[tally.argmax(axis=1)]
