"""Generators and sets, a stream spawned for each model, and copies of a model never fitted."""

import copy
import random
import statistics


def bootstrap_indices(n, size, rng):
    yield from random.Random(rng.bytes(16)).choices(range(n), k=size)


def out_of_bag(n, indices):
    return set(range(n)) - set(indices)


def majority_vote(predictions):
    return map(statistics.mode, zip(*predictions, strict=True))


def bagging_predict(make_model, X_train, y_train, X_test, n_models, rng):
    blank, n = make_model(), len(X_train)
    bags = (list(bootstrap_indices(n, n, child)) for child in rng.spawn(n_models))
    models = [copy.deepcopy(blank).fit(X_train[bag], y_train[bag]) for bag in bags]
    return tuple(majority_vote([copy.deepcopy(model).predict(X_test) for model in models]))
