"""Lists, dicts and loops, with a print left in. The last of tied labels wins."""

import math


def posterior(prior, likelihood):
    evidence = 0
    for i in range(len(prior)):
        evidence += prior[i] * likelihood[i]
    return [prior[i] * likelihood[i] / evidence for i in range(len(prior))]


def binomial_pmf(n, p):
    result = []
    for k in range(n + 1):
        orders = math.factorial(n) / (math.factorial(k) * math.factorial(n - k))
        result.append(orders * math.pow(p, k) * math.pow(1 - p, n - k))
    return result


def normal_approximation(n, p, low, high):
    width = (2 * n * p * (1 - p)) ** 0.5
    return 0.5 * (math.erfc((low - 0.5 - n * p) / width) - math.erfc((high + 0.5 - n * p) / width))


def lazy_log_scores(X_train, y_train, x, alpha=1.0):
    result = []
    for label in sorted(set(y_train)):
        members = [i for i in range(len(y_train)) if y_train[i] == label]
        score = math.log(len(members)) - math.log(len(y_train))
        for j in range(len(x)):
            count = sum(1 for i in members if X_train[i][j] == x[j])
            kinds = len({row[j] for row in X_train})
            score += math.log((count + alpha) / (len(members) + alpha * kinds))
            print(label, j, score)
        result.append(score)
    return result


class NaiveBayes:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, y):
        self.sizes, self.counts = {}, {}
        self.values = [set() for _ in X[0]]
        for row, label in zip(X, y, strict=True):
            self.sizes[label] = self.sizes.get(label, 0) + 1
            for j, value in enumerate(row):
                self.values[j].add(value)
                self.counts[label, j, value] = self.counts.get((label, j, value), 0) + 1
        return self

    def score(self, row, label):
        total = math.log(self.sizes[label] / sum(self.sizes.values()))
        for j, value in enumerate(row):
            total += math.log(self.counts.get((label, j, value), 0) + self.alpha)
            total -= math.log(self.sizes[label] + self.alpha * len(self.values[j]))
        return total

    def log_scores(self, X):
        return [[self.score(row, label) for label in sorted(self.sizes)] for row in X]

    def predict(self, X):
        return [max((self.score(row, label), label) for label in self.sizes)[1] for row in X]
