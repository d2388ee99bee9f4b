"""One number at a time, in lists."""

import math


def weighted(weights, values):
    return sum(weight * value for weight, value in zip(weights, values, strict=True))


def forward(layers, X):
    result = []
    for W, b in layers:
        X = [[1 / (1 + math.exp(-weighted(W[u], x) - b[u])) for u in range(len(b))] for x in X]
        result.append(X)
    return result


def backward(layers, X, Y):
    gradients = [[[[0.0] * len(row) for row in W], [0.0] * len(b)] for W, b in layers]
    for x, y in zip(X, Y, strict=True):
        values = [x] + [rows[0] for rows in forward(layers, [x])]
        errors = [output - target for output, target in zip(values[-1], y, strict=True)]
        for layer in range(len(layers) - 1, -1, -1):
            below = [0.0] * len(values[layer])
            for unit, a in enumerate(values[layer + 1]):
                delta = errors[unit] * a * (1 - a)
                gradients[layer][1][unit] += delta / len(X)
                for source, value in enumerate(values[layer]):
                    gradients[layer][0][unit][source] += delta * value / len(X)
                    below[source] += delta * layers[layer][0][unit][source]
            errors = below
        print("errors at the input", errors)
    return gradients


def gradient_step(layers, X, Y, rate):
    def moved(values, slopes):
        return [value - rate * slope for value, slope in zip(values, slopes, strict=True)]

    pairs = zip(layers, backward(layers, X, Y), strict=True)
    return [(list(map(moved, W, dW)), moved(b, db)) for (W, b), (dW, db) in pairs]


def conv2d(image, kernels, biases, stride=1, padding=0):
    channels, height, width = image.shape
    filters, _, kh, kw = kernels.shape

    def response(f, top, left):
        total = biases[f]
        for c in range(channels):
            for u in range(kh):
                for v in range(kw):
                    if 0 <= top + u < height and 0 <= left + v < width:
                        total += kernels[f][c][u][v] * image[c][top + u][left + v]
        return total

    tops = range(-padding, height + padding - kh + 1, stride)
    lefts = range(-padding, width + padding - kw + 1, stride)
    return [[[response(f, top, left) for left in lefts] for top in tops] for f in range(filters)]


def rnn_forward(X, W_x, W_h, b, h0=None):
    h = [0] * len(b) if h0 is None else list(h0)
    for x in X:
        h = [math.tanh(weighted(W_x[u], x) + weighted(W_h[u], h) + b[u]) for u in range(len(b))]
        yield h
