import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def forward(layers, X):
    activations = [np.asarray(X)]
    for W, b in layers:
        activations.append(sigmoid(activations[-1] @ np.transpose(W) + b))
    return activations[1:]


def backward(layers, X, Y):
    activations = [np.asarray(X), *forward(layers, X)]
    gradients, blame = [], (activations[-1] - Y) / len(X)
    for W, _ in reversed(layers):
        A = activations.pop()
        delta = blame * A * (1 - A)
        gradients.append((delta.T @ activations[-1], delta.sum(axis=0)))
        blame = delta @ W
    return gradients[::-1]


def gradient_step(layers, X, Y, rate):
    pairs = zip(layers, backward(layers, X, Y), strict=True)
    return [(W - rate * dW, b - rate * db) for (W, b), (dW, db) in pairs]


def conv2d(image, kernels, biases, stride=1, padding=0):
    padded = np.pad(image, [(0, 0), (padding, padding), (padding, padding)])
    patches = sliding_window_view(padded, kernels.shape[2:], axis=(1, 2))[:, ::stride, ::stride]
    return np.einsum("cijuv,fcuv->fij", patches, kernels) + biases[:, None, None]


def rnn_forward(X, W_x, W_h, b, h0=None):
    states = [np.zeros(len(b)) if h0 is None else h0]
    for x in X:
        states.append(np.tanh(W_x @ x + W_h @ states[-1] + b))
    return np.array(states[1:])
