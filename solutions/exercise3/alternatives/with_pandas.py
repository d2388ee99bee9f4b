"""Value counts and groups from pandas; the split comes back as a Series."""

import numpy as np
import pandas as pd


def entropy(labels):
    p = pd.Series(labels).value_counts(normalize=True).to_numpy()
    return -(p * np.log2(p)).sum()


def information_gain(labels, feature):
    groups = pd.Series(labels).groupby(feature)
    return entropy(labels) - sum(len(g) * entropy(g) for _, g in groups) / len(labels)


def best_split(X, y):
    splits = [
        (column, cut, information_gain(y, (values <= cut).to_numpy()))
        for column, values in pd.DataFrame(X).items()
        for cut in values[values < values.max()].unique()
    ]
    if not splits:
        return None
    return pd.Series(max(splits, key=lambda s: s[2]), ["column", "cut", "gain"], dtype=object)
