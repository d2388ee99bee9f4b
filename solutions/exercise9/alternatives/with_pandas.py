"""Series and frames, grouped by label."""

from statistics import NormalDist

import numpy as np
import pandas as pd


def posterior(prior, likelihood):
    joint = pd.DataFrame({"prior": prior, "likelihood": likelihood}).prod(axis=1)
    return joint / joint.sum()


def binomial_pmf(n, p):
    k = pd.Series(range(n + 1))
    orders = ((n + 1 - k) / k).where(k > 0, 1).cumprod()
    return orders * p**k * (1 - p) ** (n - k)


def normal_approximation(n, p, low, high):
    curve = NormalDist(n * p, np.sqrt(n * p * (1 - p)))
    return pd.Series([low - 0.5, high + 0.5]).map(curve.cdf).diff().iloc[-1]


def lazy_log_scores(X_train, y_train, x, alpha=1.0):
    frame = pd.DataFrame(X_train)
    groups = (frame == x).groupby(y_train)
    sizes = groups.size()
    shares = (groups.sum() + alpha) / np.add.outer(sizes.values, alpha * frame.nunique().values)
    return np.log(shares).sum(axis=1) + np.log(sizes / len(frame))


class NaiveBayes:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, y):
        cells = pd.DataFrame(X).assign(label=y).melt("label")
        self.counts = cells.groupby(["variable", "value", "label"]).size().unstack(fill_value=0)
        sizes = pd.Series(y).value_counts().sort_index()
        kinds = self.counts.groupby("variable").size()
        totals = np.add.outer(self.alpha * kinds.values, sizes.values)
        self.offset = np.log(sizes / len(y)) - np.log(totals).sum(axis=0)
        return self

    def log_scores(self, X):
        found = self.counts.reindex([pair for row in X for pair in enumerate(row)], fill_value=0)
        query = np.repeat(np.arange(len(X)), X.shape[1])
        return np.log(found + self.alpha).groupby(query).sum() + self.offset

    def predict(self, X):
        return self.log_scores(X).idxmax(axis=1)
