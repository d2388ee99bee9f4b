import numpy as np


def gaussian_weights(X_train, x, tau):
    squared_distances = np.sum((np.asarray(X_train) - x) ** 2, axis=1)
    return np.exp(-squared_distances / (2 * tau**2))


def weighted_least_squares(X, y, w):
    weighted = np.asarray(X).T * np.asarray(w)
    return np.linalg.solve(weighted @ X, weighted @ y)


def lwr_predict(X_train, y_train, X_test, tau):
    design = np.column_stack([np.ones(len(X_train)), X_train])
    predictions = []
    for x in X_test:
        theta = weighted_least_squares(design, y_train, gaussian_weights(X_train, x, tau))
        predictions.append(theta[0] + x @ theta[1:])
    return np.array(predictions)
