"""The models that the checks hand to your code. They note their bags and their votes."""

import copy
from dataclasses import dataclass, field

import numpy as np


@dataclass
class Bag:
    """One call of `fit`, and that model's votes by the number of the test row."""

    number: int
    X: np.ndarray
    y: np.ndarray
    rows: list  # by their numbers in X_train; None for one that is not there
    labels: dict | None  # the true label for each one given; None if rows had the wrong ones
    is_refit: bool
    votes: dict = field(default_factory=dict)
    was_asked: bool = False


class Model:
    def __init__(self, trial):
        self._trial, self._bag = trial, None

    def __deepcopy__(self, memo):
        return copy.copy(self)  # a copy reports to the same trial

    def fit(self, X, y):
        X, y = np.asarray(X, float), np.asarray(y)
        if not (X.ndim == 2 and y.ndim == 1 and len(X) == len(y) > 0):
            raise ValueError(f"cannot fit an X of shape {X.shape} to a y of shape {y.shape}")
        self._bag = self._trial.add_bag(X, y, is_refit=self._bag is not None)
        return self

    def predict(self, X):
        if self._bag is None:
            raise ValueError("this model has not been fitted, so it cannot predict")
        return self._trial.answer(self._bag, np.array(X, float, ndmin=2))


class MakeModel:
    def __init__(self, trial):
        self._trial = trial
        self.__name__ = "NearestNeighbour" if trial.script is None else "Scripted"

    def __call__(self):
        return Model(self._trial)

    def __deepcopy__(self, memo):
        return self

    def __repr__(self):
        return self.__name__


class Trial:
    """One call of `bagging_predict`. The rows of `X` must differ, so that each can be recognised.

    Models give the label of the nearest row. With a `script`, model i predicts its row i instead.
    """

    def __init__(self, X, y, queries, n_models, script=None):
        self.X, self.y, self.queries, self.n_models, self.script = X, y, queries, n_models, script
        self.bags = []
        self._row_numbers = {tuple(row): i for i, row in enumerate(X.tolist())}
        self._query_numbers = {tuple(row): j for j, row in enumerate(queries.tolist())}
        # Labels may be swapped for codes on the way in, numbered in sorted or in first-seen order.
        _, firsts, codes = np.unique(y, return_index=True, return_inverse=True)
        self._spellings = [y, codes, firsts.argsort().argsort()[codes]]

    def arguments(self, rng):
        return MakeModel(self), self.X, self.y, self.queries, self.n_models, rng

    def add_bag(self, X, y, is_refit):
        rows = [self._row_numbers.get(tuple(row)) for row in X.tolist()]
        fitting = (
            s for s in self._spellings if None not in rows and s[rows].tolist() == y.tolist()
        )
        labels = next((dict(zip(s.tolist(), self.y.tolist(), strict=True)) for s in fitting), None)
        self.bags.append(Bag(len(self.bags), X, y, rows, labels, is_refit))
        return self.bags[-1]

    def answer(self, bag, X):
        if X.shape[1:] != bag.X.shape[1:]:
            raise ValueError(f"cannot predict an X of shape {X.shape} after fitting {bag.X.shape}")
        numbers = [self._query_numbers.get(tuple(row)) for row in X.tolist()]
        if self.script is None or None in numbers or not bag.labels:
            answers = bag.y[((X[:, None] - bag.X) ** 2).sum(axis=2).argmin(axis=1)]
        else:
            given = {label: code for code, label in bag.labels.items()}
            votes = self.script[bag.number % len(self.script), numbers]
            answers = np.array([given[vote] for vote in votes.tolist()])
        bag.was_asked = True
        for number, answer in zip(numbers, answers.tolist(), strict=True):
            if number is not None:
                bag.votes[number] = bag.labels[answer] if bag.labels else answer
        return answers

    @property
    def voters(self):
        """A model that is asked about no test row is a spare, and does no harm."""
        return [bag for bag in self.bags if bag.votes]

    def ballots(self):
        """For each test row, the voters' labels; None from one that was not asked about it."""
        numbers = [self._query_numbers[tuple(row)] for row in self.queries.tolist()]
        return [[bag.votes.get(j) for bag in self.voters] for j in numbers]


def scripted(votes):
    """A trial whose models predict the rows of `votes`, whatever they are fitted on."""
    X = np.arange(30.0).reshape(15, 2)
    queries = np.arange(2.0 * votes.shape[1]).reshape(-1, 2) + 0.25
    return Trial(X, np.resize(np.unique(votes), len(X)), queries, len(votes), votes)


def numbered(n, n_models):
    """A trial with n rows in three classes, for looking at the bags."""
    X = np.column_stack([np.arange(n), np.arange(n) % 5 - 2.5])
    return Trial(X, np.arange(n) * 3 // n, X[[0, -1]] + 0.125, n_models)
