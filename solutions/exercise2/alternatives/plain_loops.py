"""Lists, loops and Gaussian elimination, with no NumPy, and a print for each query."""

import math


def gaussian_weights(X_train, x, tau):
    return [math.exp(-(math.dist(row, x) ** 2) / (2 * tau * tau)) for row in X_train]


def weighted_least_squares(X, y, w):
    n, d = len(X), len(X[0])
    rows = [[*X[i], y[i]] for i in range(n)]
    system = [
        [sum(w[i] * rows[i][a] * rows[i][b] for i in range(n)) for b in range(d + 1)]
        for a in range(d)
    ]
    for a in range(d):
        system[a] = [value / system[a][a] for value in system[a]]
        for b in range(d):
            if b != a:
                system[b] = [system[b][j] - system[b][a] * system[a][j] for j in range(d + 1)]
    return [row[-1] for row in system]


def lwr_predict(X_train, y_train, X_test, tau):
    design = [[*row, 1.0] for row in X_train]
    predictions = []
    for x in X_test:
        theta = weighted_least_squares(design, y_train, gaussian_weights(X_train, x, tau))
        print("theta:", theta)
        predictions.append(sum(theta[j] * x[j] for j in range(len(x))) + theta[-1])
    return predictions
