"""The loss as a function of one flat vector, for finite differences."""

import numpy as np

from .reference import forward


def flatten(layers):
    return np.concatenate([part.ravel() for pair in layers for part in pair])


def loss_at(vector, layers, X, Y):
    """The loss of a network that has the shapes of `layers` and the numbers of `vector`."""
    rebuilt, start = [], 0
    for W, b in layers:
        middle = start + W.size
        rebuilt.append((vector[start:middle].reshape(W.shape), vector[middle : middle + b.size]))
        start = middle + b.size
    return np.sum((forward(rebuilt, X)[-1] - Y) ** 2) / (2 * len(X))
