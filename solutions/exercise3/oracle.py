import numpy as np

from . import reference


def split_gains(X, y):
    """The gain of every two-sided split, by its column and the number of rows on its left."""
    return {
        (column, int(left.sum())): reference.information_gain(y, left)
        for column, values in enumerate(X.T)
        for left in (values <= threshold for threshold in np.unique(values)[:-1])
    }
