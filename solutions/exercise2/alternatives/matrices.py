"""`np.matrix`, a QR factorisation, single-precision results and a generator."""

import numpy as np


def gaussian_weights(X_train, x, tau):
    differences = np.asmatrix(X_train) - x
    return tuple(np.float32(np.exp((row * row.T)[0, 0] / (-2.0 * tau**2))) for row in differences)


def weighted_least_squares(X, y, w):
    roots = np.diag(np.sqrt(np.asarray(w, float)))
    Q, R = np.linalg.qr(roots * np.asmatrix(X))
    return (R.I * Q.T * roots * np.asmatrix(y).T).A1.astype(np.float32)


def lwr_predict(X_train, y_train, X_test, tau):
    for x in X_test:
        w = gaussian_weights(X_train=X_train, x=x, tau=tau)
        yield weighted_least_squares(X=np.insert(X_train - x, 0, 1, axis=1), y=y_train, w=w)[0]
