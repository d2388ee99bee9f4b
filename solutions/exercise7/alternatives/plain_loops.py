"""Lists and loops; observed values as thresholds; the last of equal stumps; both early stops."""

import math


def says(row, stump):
    column, threshold, polarity = stump
    return polarity if row[column] > threshold else -polarity


def error_of(stump, X, y, w):
    return sum(w[i] for i in range(len(y)) if says(X[i], stump) != y[i])


def fit_stump(X, y, w):
    best, lowest = None, math.inf
    for column in range(len(X[0])):
        for threshold in sorted({row[column] for row in X}):
            for polarity in (1, -1):
                error = error_of((column, threshold, polarity), X, y, w)
                print(column, threshold, polarity, error)
                if error <= lowest:
                    best, lowest = [column, threshold, polarity], error
    return best


def learner_weight(error):
    return 1 if error == 0 else math.log((1 - error) / error) / 2


def update_weights(w, alpha, y, y_pred):
    new = [w[i] * math.exp(-alpha if y[i] == y_pred[i] else alpha) for i in range(len(w))]
    total = sum(new)
    return [weight / total for weight in new]


class AdaBoost:
    def __init__(self, n_rounds=50):
        self.n_rounds = n_rounds

    def fit(self, X, y):
        self.stumps_, self.alphas_ = [], []
        w = [1 / len(y)] * len(y)
        while len(self.stumps_) < self.n_rounds:
            stump = fit_stump(X, y, w)
            error = error_of(stump, X, y, w)
            if error >= 0.5:
                break
            self.stumps_.append(stump)
            self.alphas_.append(learner_weight(error))
            if error == 0:
                break
            w = update_weights(w, self.alphas_[-1], y, [says(row, stump) for row in X])
        return self

    def predict(self, X):
        rounds = list(zip(self.stumps_, self.alphas_, strict=True))
        return [1 if sum(a * says(row, s) for s, a in rounds) >= 0 else -1 for row in X]
