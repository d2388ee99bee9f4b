"""Lists, loops and Gaussian elimination, with no NumPy, and a print for each step."""


def empirical_risk(X, y, w, b):
    total = 0
    for row, target in zip(X, y, strict=True):
        total += (b + sum(row[j] * w[j] for j in range(len(w))) - target) ** 2
    return total / len(y)


def least_squares(X, y):
    rows = [[1.0, *X[i], y[i]] for i in range(len(y))]
    size = len(rows[0]) - 1
    system = [[sum(r[i] * r[j] for r in rows) for j in range(size + 1)] for i in range(size)]
    for i in range(size):
        for below in system[i + 1 :]:
            factor = below[i] / system[i][i]
            below[:] = [below[j] - factor * system[i][j] for j in range(size + 1)]
    theta = [0.0] * size
    for i in reversed(range(size)):
        known = sum(system[i][j] * theta[j] for j in range(size))
        theta[i] = (system[i][-1] - known) / system[i][i]
    return [theta[1:], theta[0]]


def polynomial_features(x, degree):
    return [[value**power for power in range(1, degree + 1)] for value in x]


def gradient_descent(gradient, start, learning_rate, tolerance=1e-6, max_steps=1000):
    theta, steps = list(start), 0
    while any(abs(g) > tolerance for g in gradient(theta)) and steps < max_steps:
        theta = [theta[j] - learning_rate * gradient(theta)[j] for j in range(len(theta))]
        steps += 1
        print(steps, theta)
    return theta
