"""Generators, repeated convolution, numerical integration, and a class that stays lazy."""

from functools import reduce

import numpy as np


def posterior(prior, likelihood):
    yield from prior / np.average(likelihood, weights=prior) * likelihood


def binomial_pmf(n, p):
    return tuple(reduce(np.convolve, [[1 - p, p]] * n))


def normal_approximation(n, p, low, high):
    nodes, weights = np.polynomial.legendre.leggauss(30)
    half, variance = (high - low + 1) / 2, n * p * (1 - p)
    offsets = (low + high) / 2 + half * nodes - n * p
    return half * weights @ np.exp(-(offsets**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


def lazy_log_scores(X_train, y_train, x, alpha=1.0):
    kinds = 1 + np.count_nonzero(np.diff(np.sort(X_train, axis=0), axis=0), axis=0)
    for label in sorted(set(y_train.tolist())):
        mine = y_train == label
        hits = np.count_nonzero(X_train[mine] == x, axis=0)
        yield np.log([mine.mean(), *((hits + alpha) / (mine.sum() + kinds * alpha))]).sum()


class NaiveBayes:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, y):
        self.data = X.copy(), y.copy()
        return self

    def log_scores(self, X):
        return (list(lazy_log_scores(*self.data, x, self.alpha)) for x in X)

    def predict(self, X):
        labels = np.unique(self.data[1])
        return (labels[scores.index(max(scores))] for scores in self.log_scores(X))
