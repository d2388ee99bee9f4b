from collections import Counter

import numpy as np

from . import reference

ROUNDING = 1e-6  # covers single precision, and the expanded Euclidean formula between equal rows


def possible_winners(X, y, queries, k, p):
    """For each query, the labels that win under some choice of tied neighbours and tied votes."""
    winners = []
    size = np.abs(X).max()
    for distances in reference.minkowski_distances(queries, X, p):
        last = np.sort(distances)[k - 1]
        slack = ROUNDING * (last + size)
        sure = Counter(y[distances < last - slack].tolist())
        tied = Counter(y[np.abs(distances - last) <= slack].tolist())
        seats = k - sure.total()
        winners.append([c for c in sorted(sure | tied) if _can_win(c, sure, tied, seats)])
    return winners


def _can_win(label, sure, tied, seats):
    """It takes all the open seats that it can. Its rivals must fill the rest without passing it."""
    taken = min(seats, tied[label])
    votes = sure[label] + taken
    room = sum(min(count, votes - sure[rival]) for rival, count in tied.items() if rival != label)
    return votes >= max(sure.values(), default=0) and room >= seats - taken
