import numpy as np


def sigmoid(z):
    return np.exp(-np.logaddexp(0, np.negative(z)))


def log_loss(X, y, w, b):
    scores = np.asarray(X) @ w + b
    return float(np.mean(np.logaddexp(0, scores) - y * scores))


def log_loss_gradient(X, y, w, b):
    errors = (sigmoid(np.asarray(X) @ w + b) - y) / len(y)
    return errors @ X, float(errors.sum())


class LogisticClassifier:
    def __init__(self, lam=0.1):
        self.lam = lam

    def fit(self, X, y):
        self.classes_, targets = np.unique(y, return_inverse=True)
        rate = 4 / (1 + 8 * self.lam + np.sum(X**2) / len(X))
        self.w_, self.b_ = np.zeros(X.shape[1]), 0.0
        for _ in range(500):
            dw, db = log_loss_gradient(X, targets, self.w_, self.b_)
            dw = dw + 2 * self.lam * self.w_
            if max(np.abs(dw).max(), abs(db)) <= 1e-4:
                break
            self.w_, self.b_ = self.w_ - rate * dw, self.b_ - rate * db
        return self

    def predict_proba(self, X):
        return sigmoid(X @ self.w_ + self.b_)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X) > 0.5).astype(int)]
