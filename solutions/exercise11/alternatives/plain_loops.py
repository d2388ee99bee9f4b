"""Lists and loops, with no NumPy. Both fits use coordinate descent, and print each sweep."""

import math


def lp_norm(w, p):
    if p == 0:
        return len([value for value in w if value != 0])
    return sum(map(abs, w)) if p == 1 else math.hypot(*w)


def dot(a, b):
    return sum(a[i] * b[i] for i in range(len(a)))


def structural_risk(X, y, w, b, lam, p):
    errors = [y[i] - dot(X[i], w) - b for i in range(len(y))]
    return dot(errors, errors) / len(y) + lam * lp_norm(w, p) ** max(p, 1)


def descend(X, y, update, tolerance):
    n, d = len(X), len(X[0])
    means, level = [sum(row[j] for row in X) / n for j in range(d)], sum(y) / n
    rows = [[float(row[j] - means[j]) for j in range(d)] for row in X]
    w, moved = [0.0] * d, math.inf
    while moved > tolerance:
        moved = 0
        for j in range(d):
            c = [row[j] for row in rows]
            r = [y[i] - level - dot(rows[i], w) + c[i] * w[j] for i in range(n)]
            new = update(dot(c, r) / n, dot(c, c) / n)
            moved, w[j] = max(moved, abs(new - w[j])), new
        print("moved", moved)
    return w, level - dot(means, w)


def ridge(X, y, lam):
    return descend(X, y, lambda pull, size: pull / (size + lam), 1e-8)


def lasso(X, y, lam):
    def update(pull, size):
        return math.copysign(max(abs(pull) - lam / 2, 0), pull) / size

    return descend(X, y, update, 1e-6)


def prior_strength(prior, scale, sigma, n):
    if prior == "laplace":
        return 2 * sigma * sigma / scale / n
    return (sigma / scale) ** 2 / n
