import numpy as np


def entropy(labels):
    _, counts = np.unique(labels, return_counts=True)
    shares = counts / len(labels)
    return float(-np.sum(shares * np.log2(shares)))


def information_gain(labels, feature):
    labels, feature = np.asarray(labels), np.asarray(feature)
    groups = [labels[feature == value] for value in np.unique(feature)]
    return entropy(labels) - sum(len(group) / len(labels) * entropy(group) for group in groups)


def best_split(X, y):
    best = None
    for column in range(X.shape[1]):
        for threshold in np.unique(X[:, column])[:-1]:
            gain = information_gain(y, X[:, column] <= threshold)
            if best is None or gain > best[2]:
                best = (column, float(threshold), gain)
    return best
