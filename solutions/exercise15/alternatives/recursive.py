"""Recursion, a clipped sigmoid, shifted images, and float32 results."""

import itertools

import numpy as np


def layer_output(layer, X):
    return 1 / (1 + np.exp(-np.clip(np.inner(X, layer[0]) + layer[1], -30, 30)))


def forward(layers, X):
    if not layers:
        return []
    A = layer_output(layers[0], X)
    return [A.astype(np.float32), *forward(layers[1:], A)]


def blame(layers, X, Y):
    """The gradient with respect to X, and those of the layers."""
    if not layers:
        return (X - Y) / (len(X) + 1e-9), []
    A = layer_output(layers[0], X)
    above, gradients = blame(layers[1:], A, Y)
    delta = above * A * (1 - A)
    own = np.einsum("nu,ni->ui", delta, X), np.einsum("nu->u", delta)
    return delta.dot(layers[0][0]), [tuple(part.astype(np.float32) for part in own), *gradients]


def backward(layers, X, Y):
    return blame(layers, X, Y)[1]


def gradient_step(layers, X, Y, rate):
    for layer, gradient in zip(layers, backward(layers, X, Y), strict=True):
        yield tuple(value - rate * slope for value, slope in zip(layer, gradient, strict=True))


def conv2d(image, kernels, biases, stride=1, padding=0):
    padded = np.stack([np.pad(channel, padding) for channel in image])
    height, width = np.subtract(padded.shape[1:], kernels.shape[2:]) + 1
    total = biases.reshape(-1, 1, 1)
    for u, v in np.ndindex(kernels.shape[2:]):
        shifted = padded[:, u : u + height, v : v + width]
        total = total + np.tensordot(kernels[:, :, u, v], shifted, 1)
    return total[:, ::stride, ::stride].astype(np.float32)


def rnn_forward(X, W_x, W_h, b, h0=None):
    first = np.zeros_like(b) if h0 is None else h0
    inputs = X @ W_x.T + b
    states = itertools.accumulate(inputs, lambda h, z: np.tanh(z + h @ W_h.T), initial=first)
    return np.array(list(states)[1:], np.float32)
