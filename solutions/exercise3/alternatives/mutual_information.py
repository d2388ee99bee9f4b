"""The gain as mutual information; thresholds just under the next value; a named tuple."""

import math
from collections import Counter, namedtuple

Split = namedtuple("Split", "column threshold gain")


def entropy(labels):
    n = len(labels)
    if n == 0:
        return 0
    return math.log2(n) - sum(c * math.log2(c) for c in Counter(labels).values()) / n


def information_gain(labels, feature):
    pairs = [repr(pair) for pair in zip(labels, feature, strict=True)]
    return entropy(labels) + entropy(feature) - entropy(pairs)


def best_split(X, y):
    splits = [
        Split(j, math.nextafter(value, -math.inf), information_gain(y, column < value))
        for j, column in enumerate(X.T)
        for value in set(column) - {min(column)}
    ]
    return sorted(splits, key=lambda split: split.gain)[-1] if splits else None
