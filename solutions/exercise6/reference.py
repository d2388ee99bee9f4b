from collections import Counter

import numpy as np


def bootstrap_indices(n, size, rng):
    return rng.integers(n, size=size)


def out_of_bag(n, indices):
    return np.setdiff1d(np.arange(n), indices)


def majority_vote(predictions):
    columns = np.asarray(predictions).T.tolist()
    return np.array([Counter(column).most_common(1)[0][0] for column in columns])


def bagging_predict(make_model, X_train, y_train, X_test, n_models, rng):
    predictions = []
    for _ in range(n_models):
        bag = bootstrap_indices(len(X_train), len(X_train), rng)
        predictions.append(make_model().fit(X_train[bag], y_train[bag]).predict(X_test))
    return majority_vote(predictions)
