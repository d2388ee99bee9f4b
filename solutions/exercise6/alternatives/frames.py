"""pandas throughout: models get frames whose index repeats, and results are series."""

import pandas as pd


def bootstrap_indices(n, size, rng):
    return pd.Series(range(n)).sample(size, replace=True, random_state=rng)


def out_of_bag(n, indices):
    return pd.RangeIndex(n).difference(indices)


def majority_vote(predictions):
    return pd.DataFrame(predictions).mode().iloc[0]


def bagging_predict(make_model, X_train, y_train, X_test, n_models, rng):
    data = pd.DataFrame(X_train).assign(label=y_train)
    votes = []
    for _ in range(n_models):
        bag = data.sample(frac=1, replace=True, random_state=rng)
        model = make_model().fit(bag.drop(columns="label"), bag["label"])
        votes.append(model.predict(pd.DataFrame(X_test)))
    return majority_vote(votes)
