"""pandas results, a pseudo-inverse, and an intercept that comes from the weighted means."""

import numpy as np
import pandas as pd


def gaussian_weights(X_train, x, tau):
    return np.exp(pd.DataFrame(X_train).sub(x).pow(2).sum(axis=1) / (-2 * tau**2))


def weighted_least_squares(X, y, w):
    weighted = pd.DataFrame(X).mul(w, axis=0).to_numpy().T
    return pd.Series(np.linalg.pinv(weighted @ X) @ weighted @ y)


def lwr_predict(X_train, y_train, X_test, tau):
    def at(x):
        w = np.asarray(gaussian_weights(X_train, x, tau))
        x_mean, y_mean = np.average(X_train, 0, w), np.average(y_train, 0, w)
        slopes = weighted_least_squares(X_train - x_mean, y_train - y_mean, w)
        return y_mean + np.dot(x - x_mean, slopes)

    return pd.Series([at(x) for x in X_test], name="prediction")
