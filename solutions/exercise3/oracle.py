import numpy as np

from . import reference


def split_gains(X, y):
    """For each column, the gain of every two-sided split, by the number of rows on its left."""
    return [
        {
            int(left.sum()): reference.information_gain(y, left)
            for left in (values <= threshold for threshold in np.unique(values)[:-1])
        }
        for values in X.T
    ]
