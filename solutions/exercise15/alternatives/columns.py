"""Examples as columns, the bias as one more weight, and no task that calls another."""

import numpy as np


def sigmoid(z):
    return 0.5 * (1 + np.tanh(z / 2))


def with_ones(A):
    return np.vstack([A, np.ones(A.shape[1])])


def climb(layers, X):
    columns = [X.T]
    for layer in layers:
        columns.append(sigmoid(np.column_stack(layer) @ with_ones(columns[-1])))
    return columns


def descend(layers, X, Y):
    columns = climb(layers, X)
    error = columns[-1] - Y.T
    for index in reversed(range(len(layers))):
        delta = error * (columns[index + 1] - columns[index + 1] ** 2)
        joined = delta @ with_ones(columns[index]).T / len(X)
        error = layers[index][0].T @ delta
        yield index, joined[:, :-1], joined[:, -1]


def forward(layers, X):
    return tuple(np.asmatrix(A.T) for A in climb(layers, X)[1:])


def backward(layers, X, Y):
    return [(dW, db) for _, dW, db in descend(layers, X, Y)][::-1]


def gradient_step(layers, X, Y, rate):
    copies = [[W.copy(), b.copy()] for W, b in layers]
    for index, dW, db in descend(layers, X, Y):
        copies[index][0] -= rate * dW
        copies[index][1] -= rate * db
    return copies


def conv2d(image, kernels, biases, stride=1, padding=0):
    channels, height, width = image.shape
    padded = np.zeros((channels, height + 2 * padding, width + 2 * padding))
    padded[:, padding : padding + height, padding : padding + width] = image
    kh, kw = kernels.shape[2:]
    tops = range(0, padded.shape[1] - kh + 1, stride)
    lefts = range(0, padded.shape[2] - kw + 1, stride)
    patches = np.array([padded[:, i : i + kh, j : j + kw].ravel() for i in tops for j in lefts])
    flat = np.column_stack([kernels.reshape(len(kernels), -1), biases]) @ with_ones(patches.T)
    return flat.reshape(len(kernels), len(tops), len(lefts))


def rnn_forward(X, W_x, W_h, b, h0=None):
    joined, states = np.column_stack([W_x, W_h, b]), np.zeros((len(X) + 1, len(b)))
    if h0 is not None:
        states[0] = h0
    for t, x in enumerate(X):
        states[t + 1] = np.tanh(joined @ np.r_[x, states[t], 1])
    return states[1:]
