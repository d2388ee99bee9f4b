from collections import Counter


def bootstrap_indices(n, size, rng):
    for _ in range(size):
        yield rng.choice(n)


def out_of_bag(n, indices):
    return set(range(n)) - set(indices)


def majority_vote(predictions):
    return (Counter(col[::-1]).most_common(1)[0][0] for col in zip(*predictions, strict=False))


def bagging_predict(make_model, X_train, y_train, X_test, n_models, rng):
    bags = (list(bootstrap_indices(len(y_train), len(y_train), rng)) for _ in range(n_models))
    return majority_vote(make_model().fit(X_train[b], y_train[b]).predict(X_test) for b in bags)
