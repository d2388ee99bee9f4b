import numpy as np


def lp_norm(w, p):
    if p == 0:
        return float(np.count_nonzero(w))
    return float(np.sum(np.abs(w) ** p) ** (1 / p))


def structural_risk(X, y, w, b, lam, p):
    penalty = lp_norm(w, p) ** 2 if p == 2 else lp_norm(w, p)
    return float(np.mean((y - np.asarray(X) @ w - b) ** 2) + lam * penalty)


def ridge(X, y, lam):
    n, d = np.shape(X)
    means = np.mean(X, axis=0)
    centred = X - means
    w = np.linalg.solve(centred.T @ centred + n * lam * np.eye(d), centred.T @ y)
    return w, float(np.mean(y) - means @ w)


def lasso(X, y, lam):
    means = np.mean(X, axis=0)
    centred = X - means
    overlaps, pulls = centred.T @ centred, centred.T @ y
    threshold = len(y) * lam / 2
    w = np.zeros(len(means))
    for _ in range(100):
        before = w.copy()
        for j in range(len(w)):
            pull = pulls[j] - overlaps[j] @ w + overlaps[j, j] * w[j]
            w[j] = (pull - min(max(pull, -threshold), threshold)) / overlaps[j, j]
        if np.abs(w - before).max() <= 1e-6:
            break
    return w, float(np.mean(y) - means @ w)


def prior_strength(prior, scale, sigma, n):
    price = 1 / (2 * scale**2) if prior == "gaussian" else 1 / scale
    return price * 2 * sigma**2 / n
