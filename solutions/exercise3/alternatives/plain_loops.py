"""Lists and loops; midpoints; the last of equal splits; no task calls another."""

from math import log


def bits(items):
    total = 0
    for item in set(items):
        p = items.count(item) / len(items)
        total -= p * log(p, 2)
    return total


def entropy(labels):
    return bits(list(labels))


def information_gain(labels, feature):
    gain = bits(list(labels))
    for category in set(feature):
        group = [labels[i] for i in range(len(labels)) if feature[i] == category]
        gain -= len(group) / len(labels) * bits(group)
    return gain


def best_split(X, y):
    best, best_gain = None, -1
    for j in range(len(X[0])):
        values = sorted({row[j] for row in X})
        for k in range(1, len(values)):
            cut = (values[k - 1] + values[k]) / 2
            left = [y[i] for i in range(len(y)) if X[i][j] <= cut]
            right = [y[i] for i in range(len(y)) if X[i][j] > cut]
            gain = bits(list(y)) - (len(left) * bits(left) + len(right) * bits(right)) / len(y)
            print("trying", j, cut, gain)
            if gain >= best_gain:
                best, best_gain = [j, cut, gain], gain
    return best
