"""The statement's method in lists and loops, taking the last of tied rows."""

import math


def dot(u, v):
    return sum(a * b for a, b in zip(u, v, strict=True))


def squared_distance(u, v):
    return sum((a - b) ** 2 for a, b in zip(u, v, strict=True))


def margin(X, y, w, b):
    return min(y[i] * (dot(X[i], w) + b) for i in range(len(X))) / math.sqrt(dot(w, w))


def hinge_loss(X, y, w, b):
    return sum(max(0, 1 - y[i] * (dot(X[i], w) + b)) for i in range(len(X))) / len(X)


class LinearSVM:
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        n, d = X.shape
        limits = [(0, self.C) if label == 1 else (-self.C, 0) for label in y]
        betas = [0.0] * n
        for _ in range(1000):
            self.w_ = [sum(betas[k] * X[k][c] for k in range(n)) for c in range(d)]
            r = [y[k] - dot(self.w_, X[k]) for k in range(n)]
            _, i = max((r[k], k) for k in range(n) if betas[k] < limits[k][1])
            _, j = min((r[k], k) for k in range(n) if betas[k] > limits[k][0])
            if r[i] - r[j] < 1e-5:
                break
            t = (r[i] - r[j]) / squared_distance(X[i], X[j])
            t = min(t, limits[i][1] - betas[i], betas[j] - limits[j][0])
            betas[i] += t
            betas[j] -= t
        self.b_ = (r[i] + r[j]) / 2
        print("fitted", self.w_, self.b_)
        return self

    def predict(self, X):
        return [1 if dot(self.w_, row) + self.b_ >= 0 else -1 for row in X]


def support_vectors(X, y, w, b, tol=0.001):
    return {i for i in range(len(X)) if y[i] * (dot(X[i], w) + b) <= 1 + tol}


def lazy_scores(X_support, y_support, alphas, b, X, gamma=None):
    for row in X:
        score = b
        for vector, label, alpha in zip(X_support, y_support, alphas, strict=True):
            if gamma is None:
                score += alpha * label * dot(vector, row)
            else:
                score += alpha * label * math.exp(-gamma * squared_distance(vector, row))
        yield score
