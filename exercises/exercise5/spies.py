"""The models that the checks hand to your code. They note what they are taught and asked."""

import copy
from collections import Counter
from dataclasses import dataclass, field

import numpy as np


def nearest_neighbour(X, y, queries):
    return y[((queries[:, None] - X) ** 2).sum(axis=2).argmin(axis=1)]


def nearest_mean(X, y, queries):
    classes = np.unique(y)
    return nearest_neighbour(np.array([X[y == c].mean(axis=0) for c in classes]), classes, queries)


RULES = {"NearestNeighbour": nearest_neighbour, "NearestMean": nearest_mean}


def rows_of(X):
    return list(map(tuple, X.tolist()))


@dataclass
class Fit:
    """One call of `fit`, and the rows that the model was then asked about."""

    X: np.ndarray
    y: np.ndarray
    is_refit: bool
    asked: set = field(default_factory=set)

    def has_rows(self, X):
        return Counter(rows_of(self.X)) == Counter(rows_of(X))

    def has_labels(self, X, y):
        """Whether each row came with its own label, or with that label's place in sorted order."""
        given = set(zip(rows_of(self.X), self.y.tolist(), strict=True))
        spellings = (y, np.unique(y, return_inverse=True)[1])
        return any(given <= set(zip(rows_of(X), s.tolist(), strict=True)) for s in spellings)

    def was_asked(self, X):
        return self.asked.issuperset(rows_of(X))


class Model:
    def __init__(self, rule, fits):
        self._rule, self._fits, self._fit = rule, fits, None

    def __deepcopy__(self, memo):
        return copy.copy(self)  # a copy reports to the same list

    def fit(self, X, y):
        X, y = np.asarray(X, float), np.asarray(y)
        if X.ndim != 2 or y.shape != X.shape[:1] or not len(y):
            raise ValueError(f"fit needs a 2-D X and a label a row, not {X.shape} and {y.shape}")
        # Sorted, so that the order in which the rows came decides no tie.
        order = np.lexsort([np.unique(y, return_inverse=True)[1], *X.T])
        self._fit = Fit(X[order], y[order], is_refit=self._fit is not None)
        self._fits.append(self._fit)
        return self

    def predict(self, X):
        if self._fit is None:
            raise ValueError("predict was called on a model that has not been fitted")
        X, width = np.atleast_2d(np.asarray(X, float)), self._fit.X.shape[1]
        if X.shape[1:] != (width,):
            raise ValueError(f"predict needs an X of shape (rows, {width}), not {X.shape}")
        self._fit.asked.update(rows_of(X))
        return self._rule(self._fit.X, self._fit.y, X)


class MakeModel:
    """A `make_model`. By default its models are those of this name in exercise5.py."""

    def __init__(self, name, rule=None):
        self.__name__, self._rule, self._fits = name, rule or RULES[name], []

    def __call__(self):
        return Model(self._rule, self._fits)

    def __deepcopy__(self, memo):
        return self

    def __repr__(self):
        return self.__name__


def fits_of(make_model):
    """Not a method, which the code under test could call."""
    return make_model._fits


def rigged(hits, sizes):
    """`(candidates, X, y, folds)` in which candidate `name` gets `hits[name][i]` of fold i right.

    Column 0 of X numbers the rows, and each candidate reads its predictions from another column.
    """
    n = sum(sizes)
    y = np.arange(n) % 2
    place = np.concatenate([np.arange(size) for size in sizes])
    columns = [np.where(place < np.repeat(row, sizes), y, 1 - y) for row in hits.values()]
    fold_of_row = np.repeat(np.arange(len(sizes)), sizes)
    folds = [
        (np.flatnonzero(fold_of_row != i), np.flatnonzero(fold_of_row == i))
        for i in range(len(sizes))
    ]
    candidates = {
        name: MakeModel(f"ReadsColumn{j}", lambda X, y, queries, j=j: queries[:, j].astype(int))
        for j, name in enumerate(hits, start=1)
    }
    return candidates, np.column_stack([np.arange(n), *columns]).astype(float), y, folds
