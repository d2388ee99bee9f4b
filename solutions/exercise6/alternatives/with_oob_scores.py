"""Legacy generators seeded from rng, out-of-bag scores on the side, and ties to the highest."""

import numpy as np


def bootstrap_indices(n, size, rng):
    return np.random.RandomState(rng.integers(2**31 - 1)).randint(0, n, size, dtype=np.uint32)


def out_of_bag(n, indices):
    return np.delete(np.arange(n), indices)


def majority_vote(predictions):
    predictions = np.asarray(predictions)
    winners = np.empty(predictions.shape[1], object)
    for j, column in enumerate(predictions.T):
        labels, counts = np.unique(column, return_counts=True)
        winners[j] = max(zip(counts, labels, strict=True))[1]
    return winners


def bagging_predict(make_model, X_train, y_train, X_test, n_models, rng):
    models = [make_model() for _ in range(n_models + 1)]
    votes = np.empty((n_models, len(X_test)), y_train.dtype)
    for b in range(n_models):
        bag = bootstrap_indices(n=len(X_train), size=len(X_train), rng=rng)
        models[b].fit(X=X_train[bag], y=y_train[bag])
        if len(left_out := out_of_bag(len(X_train), bag)):
            print("out of bag:", np.mean(models[b].predict(X_train[left_out]) == y_train[left_out]))
        votes[b] = models[b].predict(X_test)
    return majority_vote(votes)
