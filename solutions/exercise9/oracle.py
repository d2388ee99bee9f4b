import numpy as np

from . import reference


def score_table(X, y, queries, alpha=1.0):
    """The lazy scores, which the eager classifier must agree with."""
    return np.array([reference.lazy_log_scores(X, y, x, alpha) for x in queries])
