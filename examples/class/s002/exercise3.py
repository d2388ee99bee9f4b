import numpy as np


def entropy(labels):
    _, counts = np.unique(labels, return_counts=True)
    p = counts / len(labels)
    return -np.sum(p * np.log(p))


def information_gain(labels, feature):
    rest = 0.0
    for v in np.unique(feature):
        part = labels[feature == v]
        rest += len(part) / len(labels) * entropy(part)
    return entropy(labels) - rest


def best_split(X, y):
    best, top = None, -1
    for j in range(X.shape[1]):
        values = np.unique(X[:, j])
        for t in (values[:-1] + values[1:]) / 2:
            gain = information_gain(y, X[:, j] <= t)
            if gain > top:
                best, top = (j, t, gain), gain
    return best
