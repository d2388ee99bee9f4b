import numpy as np


def gaussian_weights(X_train, x, tau):
    return np.exp(-0.5 * (np.linalg.norm(X_train - x, axis=1) / tau) ** 2)


def weighted_least_squares(X, y, w):
    s = np.sqrt(w)
    return np.linalg.lstsq(X * s[:, None], y * s, rcond=None)[0]


def lwr_predict(X_train, y_train, X_test, tau):
    def one(x):
        w = gaussian_weights(X_train, x, tau)
        return weighted_least_squares(np.insert(X_train - x, 0, 1, axis=1), y_train, w / w.sum())[0]

    return np.apply_along_axis(one, 1, X_test)
