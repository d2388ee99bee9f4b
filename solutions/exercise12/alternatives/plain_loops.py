"""Lists and loops, with no NumPy, and a print for each step."""

import math


def sigmoid(z):
    if hasattr(z, "__len__"):
        return [sigmoid(item) for item in z]
    return 1 / (1 + math.exp(-z)) if z >= 0 else math.exp(z) / (1 + math.exp(z))


def scores(X, w, b):
    return [sum(row[j] * w[j] for j in range(len(w))) + b for row in X]


def log_loss(X, y, w, b):
    total = 0
    for z, label in zip(scores(X, w, b), y, strict=True):
        total += max(-z if label else z, 0) + math.log1p(math.exp(-abs(z)))
    return total / len(y)


def log_loss_gradient(X, y, w, b):
    dw, db = [0] * len(w), 0
    for i, z in enumerate(scores(X, w, b)):
        error = (sigmoid(z) - y[i]) / len(y)
        dw, db = [dw[j] + error * X[i][j] for j in range(len(w))], db + error
    return dw, db


class LogisticClassifier:
    def __init__(self, lam=0.1):
        self.lam = lam

    def fit(self, X, y):
        self.low, self.high = sorted(set(y))
        targets = [int(label == self.high) for label in y]
        rate = 4 / (1 + 8 * self.lam + sum(v * v for row in X for v in row) / len(X))
        w, b = [0.0] * len(X[0]), 0.0
        while True:
            dw, db = log_loss_gradient(X, targets, w, b)
            dw = [dw[j] + 2 * self.lam * w[j] for j in range(len(w))]
            print("derivatives:", dw, db)
            if all(abs(value) <= 1e-4 for value in [*dw, db]):
                self.w_, self.b_ = w, b
                return self
            w, b = [w[j] - rate * dw[j] for j in range(len(w))], b - rate * db

    def predict_proba(self, X):
        return sigmoid(scores(X, self.w_, self.b_))

    def predict(self, X):
        return [self.high if z >= 0 else self.low for z in scores(X, self.w_, self.b_)]
