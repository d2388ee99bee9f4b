import numpy as np

from . import reference

TIE = 1e-5  # errors this close are equal: epsilons move the weights a little in every round


def two_sided(X):
    """The predictions of every stump with rows on both sides, one stump to a row."""
    above = np.array([values > cut for values in X.T for cut in np.unique(values)[:-1]])
    return np.vstack([np.where(above, 1, -1), np.where(above, -1, 1)])


def lowest_error(X, y, w):
    return float(np.min((two_sided(X) != y) @ w))


def every_run(X, y, n_rounds):
    """Every right way for a fit to go, as a tree.

    A node has the `votes` so far on X, whether the fit `may_stop` there, the `lowest` error and a
    `stump` that reaches it. Its `next` maps each right stump's predictions to the stump's alpha,
    or None if its error is 0, and the node that follows.
    """
    stumps = two_sided(X)
    choices = np.unique([*stumps, np.ones(len(y), int), -np.ones(len(y), int)], axis=0)

    def node(w, votes, rounds_left, perfect):
        if not rounds_left:
            return {"votes": votes.tolist(), "may_stop": True}
        lowest, following = float(np.min((stumps != y) @ w)), {}
        for y_pred, error in zip(choices, (choices != y) @ w, strict=True):
            if error <= lowest + TIE:
                alpha = reference.learner_weight(error)
                after = reference.update_weights(w, alpha, y, y_pred)
                rest = node(after, votes + alpha * y_pred, rounds_left - 1, not error)
                following[tuple(y_pred.tolist())] = (alpha if error else None, rest)
        return {
            "votes": votes.tolist(),
            "may_stop": perfect or lowest >= 0.5 - TIE,
            "lowest": lowest,
            "stump": reference.fit_stump(X, y, w),
            "next": following,
        }

    return node(np.full(len(y), 1 / len(y)), np.zeros(len(y)), n_rounds, False)
