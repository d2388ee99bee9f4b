import numpy as np


def bootstrap_indices(n, size, rng):
    return rng.integers(0, n - 1, size)


def out_of_bag(n, indices):
    return np.setdiff1d(np.arange(n), indices)


def majority_vote(predictions):
    out = []
    for col in predictions.T:
        labels, counts = np.unique(col, return_counts=True)
        out.append(labels[counts.argmax()])
    return np.array(out)


def bagging_predict(make_model, X_train, y_train, X_test, n_models, rng):
    n, votes = len(X_train), []
    for _ in range(n_models):
        idx = bootstrap_indices(n, n, rng)
        model = make_model()
        model.fit(X_train[idx], y_train[idx])
        votes.append(model.predict(X_test))
    return majority_vote(np.array(votes))
