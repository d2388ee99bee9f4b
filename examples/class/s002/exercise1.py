import numpy as np


def standardize(X_train, X_test):
    mu = X_train.mean(axis=0)
    sd = X_train.std(axis=0)
    sd[np.ptp(X_train, axis=0) == 0] = 1
    return (X_train - mu) / sd, (X_test - X_test.mean(0)) / np.where(
        np.ptp(X_test, axis=0) == 0, 1, X_test.std(0)
    )


def minkowski_distances(A, B, p=2):
    diff = np.abs(A[:, None, :] - B[None, :, :])
    return (diff**p).sum(axis=2) ** (1 / p)


class KNNClassifier:
    def __init__(self, k=3, p=2):
        self.k, self.p = k, p

    def fit(self, X, y):
        self.X, self.y = X, y
        return self

    def predict(self, X):
        D = minkowski_distances(X, self.X, self.p)
        out = []
        for d in D:
            near = np.argsort(d)[: self.k]
            labels, counts = np.unique(self.y[near], return_counts=True)
            out.append(labels[counts.argmax()])
        return np.array(out)
