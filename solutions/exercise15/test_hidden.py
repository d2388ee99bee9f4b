from functools import partial

import numpy as np

from grader import agree, as_array, as_parts, expect, expect_gradient, points

from .oracle import flatten, loss_at
from .test_public import any_convolution, any_network, any_sequence, expect_layers, tenths

# The number of rows, then the sizes from the input to the output.
SHALLOW = [(5, 4, 2, 3), (3, 3, 3, 3), (2, 2, 5, 1), (4, 3, 2)]
DEEP = [(6, 2, 4, 3, 2), (2, 2, 2, 2, 2), (1, 3, 1, 4, 2, 3), (3, 1, 1, 1)]


def extremes(random):
    """Saturated units, zeros, and targets that a sigmoid cannot reach."""
    layers, X, Y = any_network(random, 4, 2, 3, 2)
    return [
        (layers, X * 20, Y),
        ([(W * 6, b) for W, b in layers], X, Y.round()),
        ([(W * 0, b * 0) for W, b in layers], X, Y),
        (layers, np.vstack([X, X[:2], 0 * X[:1]]), random.randint(-40, 41, (7, 2)) / 10),
    ]


@points("forward", 0.5)
def test_any_layers(student, reference, random):
    """Layers of any size
    Each row of W belongs to one unit. Return every layer's activations, after the sigmoid."""
    agree(student.forward, reference.forward, [any_network(random, *s)[:2] for s in SHALLOW])


@points("forward", 0.5)
def test_deep_layers(student, reference, random):
    """Deep networks, and large or zero weights
    Each layer reads the one before it, however many there are."""
    cases = [any_network(random, *sizes) for sizes in DEEP] + extremes(random)
    agree(student.forward, reference.forward, [case[:2] for case in cases])


@points("backward", 0.8)
def test_slopes(student, random):
    """Every weight and bias, against finite differences
    The loss is summed over the outputs and averaged over the rows. Each unit has its own db."""
    for sizes in [(5, 4, 2, 3), (2, 1, 3, 2)]:
        layers, X, Y = any_network(random, *sizes)
        pairs = zip(as_parts(student.backward(layers, X, Y), len(layers)), layers, strict=True)
        gradients = [
            [
                as_array(part, like.shape)
                for part, like in zip(as_parts(pair, 2), layer, strict=True)
            ]
            for pair, layer in pairs
        ]
        expect_gradient(
            flatten(gradients), partial(loss_at, layers=layers, X=X, Y=Y), flatten(layers)
        )


@points("backward", 0.8)
def test_any_depth(student, reference, random):
    """Networks of one to four layers
    A delta goes down through the weights of the layer above, then through the sigmoid's slope."""
    cases = [any_network(random, *sizes) for sizes in DEEP + SHALLOW]
    expect_layers(student.backward, reference.backward, cases, ("dW", "db"))


@points("backward", 0.7)
def test_extreme_gradients(student, reference, random):
    """Saturated units, zero weights, repeated rows and any targets
    The same formulas hold for all of them, with nothing clipped or rounded."""
    expect_layers(student.backward, reference.backward, extremes(random), ("dW", "db"))


@points("gradient_step", 0.6)
def test_any_step(student, reference, random):
    """Any network and rate
    Move weights and biases against the gradient of the network as it was given."""
    rates = [0.3, 2.5, 1, 0.01, 10.0, 0.0, 0.7, 4.0]
    cases = [(*any_network(random, *s), r) for s, r in zip(SHALLOW + DEEP, rates, strict=True)]
    expect_layers(student.gradient_step, reference.gradient_step, cases, "Wb")


@points("conv2d", 0.7)
def test_any_shapes(student, reference, random):
    """Any channels, filters and shapes
    Sum over all the channels, add each filter's bias once, and keep height and width apart."""
    shapes = [
        ((3, 5, 4), 2, 2, 3),
        ((2, 3, 6), 3, 3, 1),
        ((2, 4, 4), 2, 2, 2),
        ((1, 2, 3), 1, 2, 3),
    ]
    cases = [any_convolution(random, *shape) for shape in [*shapes, ((4, 2, 2), 2, 1, 1)]]
    image, kernels, biases = cases[0]
    agree(student.conv2d, reference.conv2d, [*cases, (image * 100 + 150, kernels / 100, -biases)])


@points("conv2d", 0.75)
def test_any_stride(student, reference, random):
    """Any stride and padding
    Zeros go on all four sides. A position counts only if the whole kernel fits."""
    cases = [
        (*any_convolution(random, image_shape, 2, kh, kw), stride, padding)
        for image_shape, kh, kw, stride, padding in [
            ((2, 5, 7), 3, 3, 2, 0),
            ((1, 6, 5), 3, 2, 2, 0),
            ((2, 4, 3), 2, 3, 1, 1),
            ((1, 7, 6), 2, 2, 3, 2),
            ((3, 1, 2), 3, 3, 4, 1),
        ]
    ]
    agree(student.conv2d, reference.conv2d, cases)
    case = any_convolution(random, (2, 3, 4), 1, 2, 2)
    expect(student.conv2d(*case, padding=2), reference.conv2d(*case, 1, 2))
    expect(student.conv2d(*case, stride=2), reference.conv2d(*case, 2, 0))


@points("rnn_forward", 0.6)
def test_any_sequence(student, reference, random):
    """Any length and size
    Each state is made from its own row of X and the state just before it, starting from zeros."""
    sizes = [(6, 2, 3), (3, 3, 3), (1, 4, 2), (25, 1, 1), (5, 3, 4)]
    cases = [any_sequence(random, *size) for size in sizes]
    X, *weights = cases[0]
    agree(student.rnn_forward, reference.rnn_forward, [*cases, (X * 10, *weights, None)])


@points("rnn_forward", 0.55)
def test_first_state(student, reference, random):
    """A given first state
    h0 is the state before the first row. It is used as it is, and is not part of the result."""
    sizes = [(4, 2, 3), (1, 2, 2), (3, 1, 1)]
    cases = [(*any_sequence(random, *size), tenths(random, size[2])) for size in sizes]
    agree(student.rnn_forward, reference.rnn_forward, cases)
    *case, h0 = cases[0]
    h0 = h0 * [0, 1, 2]
    expect(student.rnn_forward(*case, h0=h0), reference.rnn_forward(*case, h0))
    expect(student.rnn_forward(*case), reference.rnn_forward(*case))
