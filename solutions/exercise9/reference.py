import math
from collections import Counter

import numpy as np


def posterior(prior, likelihood):
    joint = np.asarray(prior) * likelihood
    return joint / joint.sum()


def binomial_pmf(n, p):
    return np.array([math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)])


def normal_approximation(n, p, low, high):
    mean, deviation = n * p, math.sqrt(n * p * (1 - p))

    def area_below(edge):
        return (1 + math.erf((edge - mean) / deviation / math.sqrt(2))) / 2

    return area_below(high + 0.5) - area_below(low - 0.5)


def lazy_log_scores(X_train, y_train, x, alpha=1.0):
    n_values = np.array([len(set(column)) for column in X_train.T.tolist()])
    scores = []
    for label in np.unique(y_train):
        rows = X_train[y_train == label]
        shares = ((rows == x).sum(axis=0) + alpha) / (len(rows) + alpha * n_values)
        scores.append(np.log(len(rows) / len(X_train)) + np.log(shares).sum())
    return np.array(scores)


class NaiveBayes:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, y):
        self.classes_, sizes = np.unique(y, return_counts=True)
        n_values = np.array([len(set(column)) for column in X.T.tolist()])
        # The prior and the denominators are the same for every query.
        denominators = sizes[:, None] + self.alpha * n_values
        self.base_ = np.log(sizes / len(y)) - np.log(denominators).sum(axis=1)
        self.counts_ = [
            Counter(pair for row in X[y == label].tolist() for pair in enumerate(row))
            for label in self.classes_
        ]
        return self

    def log_scores(self, X):
        matches = [
            [[counts[pair] for pair in enumerate(row)] for counts in self.counts_]
            for row in X.tolist()
        ]
        return self.base_ + np.log(np.add(matches, self.alpha)).sum(axis=2)

    def predict(self, X):
        return self.classes_[self.log_scores(X).argmax(axis=1)]
