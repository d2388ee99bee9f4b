import math
from collections import Counter, defaultdict

import numpy as np


def entropy(labels):
    counts = Counter(np.asarray(labels).tolist()).values()
    total = sum(counts)
    return float(sum(count / total * math.log2(total / count) for count in counts))


def information_gain(labels, feature):
    groups = defaultdict(list)
    for label, value in zip(np.asarray(labels).tolist(), np.asarray(feature).tolist(), strict=True):
        groups[value].append(label)
    left_over = sum(len(group) / len(labels) * entropy(group) for group in groups.values())
    return entropy(labels) - left_over


def best_split(X, y):
    best = None
    for column in range(X.shape[1]):
        for threshold in np.unique(X[:, column])[:-1]:
            gain = information_gain(y, X[:, column] <= threshold)
            if best is None or gain > best[2]:
                best = (column, float(threshold), gain)
    return best
