"""An epsilon in every logarithm and denominator, and one-hot tables in single precision."""

import math

import numpy as np

EPS = 1e-9


def posterior(prior, likelihood):
    return (prior * likelihood / (prior @ likelihood + EPS)).astype(np.float32)


def binomial_pmf(n, p):
    k = np.arange(n + 1)
    log_factorial = np.array([math.lgamma(i + 1) for i in k])
    log_orders = log_factorial[n] - log_factorial - log_factorial[::-1]
    return np.exp(log_orders + k * np.log(p + EPS) + (n - k) * np.log(1 - p + EPS))


def normal_approximation(n, p, low, high):
    z = (np.array([low - 0.5, high + 0.5]) - n * p) / (np.sqrt(n * p * (1 - p)) + EPS)
    below, above = 0.5 + 0.5 * np.vectorize(math.erf)(z / np.sqrt(2))
    return np.float32(above - below)


class NaiveBayes:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, y):
        self.labels = np.unique(y)
        member = (y[:, None] == self.labels).astype(float)
        self.log_prior = np.log(member.mean(axis=0) + EPS)
        self.tables = []
        for column in X.T:
            values = np.unique(column)
            counts = (values[:, None] == column) @ member + self.alpha
            # The extra last row serves values that were never seen.
            shares = np.vstack([counts, np.full(len(self.labels), self.alpha)]) / counts.sum(axis=0)
            self.tables.append(({v: i for i, v in enumerate(values)}, np.log(shares + EPS)))
        return self

    def log_scores(self, X):
        scores = np.tile(self.log_prior, (len(X), 1)).astype(np.float32)
        for column, (place, table) in zip(X.T, self.tables, strict=True):
            scores += table[[place.get(value, -1) for value in column]]
        return scores

    def predict(self, X):
        return self.labels[np.argsort(self.log_scores(X), axis=1)[:, -1]]


def lazy_log_scores(X_train, y_train, x, alpha=1.0):
    return NaiveBayes(alpha).fit(X_train, y_train).log_scores(x[None])[0]
