from itertools import pairwise

import numpy as np

from grader import agree, as_parts, expect, points


def floats(*values):
    return tuple(np.array(value, float) for value in values)


def tenths(random, *shape):
    """From -1.5 to 1.5, and never near 0, so that every weight matters."""
    return random.choice([-1, 1], shape) * random.randint(3, 16, shape) / 10


def any_network(random, n, *sizes):
    """Arguments `layers, X, Y`, for layers of these sizes, the input's first."""
    layers = [(tenths(random, b, a), tenths(random, b)) for a, b in pairwise(sizes)]
    return layers, tenths(random, n, sizes[0]), random.rand(n, sizes[-1]).round(1)


def any_convolution(random, image_shape, filters, kh, kw):
    """Arguments `image, kernels, biases`."""
    kernels = tenths(random, filters, image_shape[0], kh, kw)
    return tenths(random, *image_shape), kernels, tenths(random, filters)


def any_sequence(random, steps, inputs, units):
    """Arguments `X, W_x, W_h, b`."""
    shapes = (steps, inputs), (units, inputs), (units, units), (units,)
    X, W_x, W_h, b = (tenths(random, *shape) for shape in shapes)
    return X, W_x / 2, W_h / 2, b / 2


def expect_layers(function, right_function, cases, names):
    """Compares the pairs from the output's end, where a fault in backpropagation starts."""
    for case, result in zip(cases, function.each(cases), strict=True):
        right = right_function(*case)
        pairs = as_parts(result, len(right))
        for index in reversed(range(len(right))):
            pair = as_parts(pairs[index], 2, what=f"the entry for layers[{index}]")
            for name, actual, expected in zip(names, pair, right[index], strict=True):
                expect(actual, expected, what=f"{name} for layers[{index}]")


ONE_UNIT = [floats([[2, -1]], [0.5])], *floats([[1, 2.5]], [[1]])
MAZUR = (
    [floats([[0.15, 0.2], [0.25, 0.3]], [0.35] * 2), floats([[0.4, 0.45], [0.5, 0.55]], [0.6] * 2)],
    *floats([[0.05, 0.1]], [[0.01, 0.99]]),
)


@points("forward", 0.5)
def test_forward(student, reference, random):
    """The activations of each layer"""
    cases = [ONE_UNIT, MAZUR, any_network(random, 2, 3, 4, 1)]
    agree(student.forward, reference.forward, [case[:2] for case in cases])


@points("backward", 0.6)
def test_one_row(student, reference, random):
    """The gradient for one row"""
    cases = [ONE_UNIT, MAZUR, any_network(random, 1, 3, 2, 1)]
    expect_layers(student.backward, reference.backward, cases, ("dW", "db"))


@points("backward", 0.6)
def test_several_rows(student, reference, random):
    """The gradient for several rows"""
    two_rows = ONE_UNIT[0], *floats([[1, 2.5], [0, 0.5]], [[1], [0.8]])
    cases = [two_rows, any_network(random, 4, 1, 3, 2)]
    expect_layers(student.backward, reference.backward, cases, ("dW", "db"))


@points("gradient_step", 0.4)
def test_step(student, reference, random):
    """One step downhill"""
    cases = [(*ONE_UNIT, 2.0), (*MAZUR, 0.5), (*any_network(random, 3, 2, 3, 1), 0.8)]
    expect_layers(student.gradient_step, reference.gradient_step, cases, "Wb")


@points("conv2d", 0.4)
def test_sliding(student, reference, random):
    """Kernels, channels and biases"""
    cases = [
        floats([[[0, 0, 5, 5]]], [[[[1, -1]]]], [0]),
        floats([[[1, 2]], [[10, 20]]], [[[[1]], [[2]]]], [0.5]),
        any_convolution(random, (2, 3, 4), 3, 2, 2),
    ]
    agree(student.conv2d, reference.conv2d, cases)


@points("conv2d", 0.4)
def test_stride_and_padding(student, reference, random):
    """Stride and padding"""
    cases = [
        (*floats([[[1, 2, 3, 4, 5]]], [[[[1, 10]]]], [0]), 2),
        (*floats([[[1, 2]]], [[[[1, 2], [3, 4]]]], [0]), 1, 1),
        (*any_convolution(random, (2, 3, 4), 1, 3, 3), 2, 1),
    ]
    agree(student.conv2d, reference.conv2d, cases)


@points("rnn_forward", 0.6)
def test_states(student, reference, random):
    """The state after each step"""
    cases = [
        floats([[1], [0], [0]], [[1]], [[0.5]], [0]),
        floats([[0], [0]], [[1], [1]], [[0, 1], [0, 0]], [0, 0.5], [0, 1]),
        any_sequence(random, 4, 3, 2),
    ]
    agree(student.rnn_forward, reference.rnn_forward, cases)
