"""Frames for results, slopes from the sums, and the mean of each row's own gradient."""

import numpy as np
import pandas as pd


def sigmoid(z):
    return np.exp(-np.logaddexp(0, -z))


def forward(layers, X):
    frames = [pd.DataFrame(X)]
    for W, b in layers:
        frames.append(pd.DataFrame(sigmoid(frames[-1].to_numpy() @ W.T + b)))
    return frames[1:]


def backward(layers, X, Y):
    *inputs, output = [X, *map(np.asarray, forward(layers, X))]
    error, gradients = output - Y, []
    for (W, b), A in list(zip(layers, inputs, strict=True))[::-1]:
        Z = A @ W.T + b
        delta = error * sigmoid(Z) * sigmoid(-Z)
        each_row = delta[:, :, None] * A[:, None, :]
        gradients = [(pd.DataFrame(each_row.mean(axis=0)), pd.Series(delta.mean(0))), *gradients]
        error = delta @ W
    return gradients


def gradient_step(layers, X, Y, rate):
    pairs = zip(layers, backward(layers, X, Y), strict=True)
    return [(-rate * dW + W, -rate * db + b) for (W, b), (dW, db) in pairs]


def conv2d(image, kernels, biases, stride=1, padding=0):
    padded = np.pad(image, ((0,), (padding,), (padding,)))
    filters, _, kh, kw = kernels.shape
    height, width = (padded.shape[1] - kh) // stride + 1, (padded.shape[2] - kw) // stride + 1
    out = np.empty((filters, height, width))
    for f, i, j in np.ndindex(out.shape):
        patch = padded[:, i * stride : i * stride + kh, j * stride : j * stride + kw]
        out[f, i, j] = np.sum(patch * kernels[f]) + biases[f]
    return [pd.DataFrame(plane) for plane in out]


def rnn_forward(X, W_x, W_h, b, h0=None):
    h, states = (np.zeros(len(W_h)) if h0 is None else h0), {}
    for step, x in enumerate(X):
        h = states[step] = 2 * sigmoid(2 * (W_x.dot(x) + W_h.dot(h) + b)) - 1
    return pd.DataFrame(states).T
