"""Lists and loops, a cut-off for the deviation, and prints. Ties go to the smallest label."""

import math


def standardize(X_train, X_test):
    means, deviations = [], []
    for j in range(len(X_train[0])):
        values = [row[j] for row in X_train]
        mean = sum(values) / len(values)
        deviation = math.sqrt(sum((value - mean) ** 2 for value in values) / len(values))
        means.append(mean)
        deviations.append(deviation if deviation > 1e-12 else 1)

    def scale(rows):
        return [[(x - means[j]) / deviations[j] for j, x in enumerate(row)] for row in rows]

    return [scale(X_train), scale(X_test)]


def minkowski_distances(A, B, p=2):
    result = []
    for a in A:
        row = []
        for b in B:
            total = 0
            for j in range(len(a)):
                total += abs(a[j] - b[j]) ** p
            row.append(total ** (1 / p))
        result.append(row)
    return result


class KNNClassifier:
    def __init__(self, k=3, p=2):
        self.k, self.p = k, p

    def fit(self, X, y):
        self.rows, self.labels = X.tolist(), y.tolist()
        return self

    def predict(self, X):
        predictions = []
        for distances in minkowski_distances(X.tolist(), self.rows, self.p):
            nearest = sorted(zip(distances, self.labels, strict=True))[: self.k]
            labels = [label for _, label in nearest]
            print("neighbours:", labels)
            predictions.append(max(sorted(set(labels)), key=labels.count))
        return predictions
