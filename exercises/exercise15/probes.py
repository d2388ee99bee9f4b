"""Square weights let a transposition give numbers; other shapes show a mix-up of sizes."""

import numpy as np

from grader import as_parts, probe

from .test_public import any_convolution, any_network, any_sequence, tenths

fixed = np.random.RandomState(15)
SIZES = [(1, 2, 2), (3, 2, 2), (1, 2, 2, 2), (3, 2, 2, 2), (2, 2, 2, 2, 2), (4, 3, 2, 2)]
NETWORKS = [any_network(fixed, *sizes) for sizes in SIZES]
CONVOLUTIONS = [
    (*any_convolution(fixed, image_shape, filters, 2, 2), stride, padding)
    for image_shape, filters, stride, padding in [
        ((1, 3, 3), 1, 1, 0),
        ((1, 4, 4), 2, 1, 0),
        ((2, 3, 3), 2, 1, 0),
        ((3, 3, 3), 1, 1, 0),
        ((1, 4, 4), 1, 2, 0),
        ((2, 6, 6), 1, 2, 0),
        ((1, 2, 2), 1, 1, 1),
        ((1, 4, 4), 2, 2, 1),
        ((2, 3, 3), 1, 1, 1),
    ]
]
SEQUENCES = [
    any_sequence(fixed, 3, 2, 2),
    any_sequence(fixed, 4, 1, 3),
    (*any_sequence(fixed, 3, 2, 2), tenths(fixed, 2) / 2),
    (*any_sequence(fixed, 2, 4, 3), tenths(fixed, 3) / 2),
]


def flat(pairs):
    """The numbers alone, so that a bias of another shape does not hide the main mistake."""
    return [[np.ravel(part) for part in as_parts(pair, 2)] for pair in as_parts(pairs)]


@probe("forward", NETWORKS)
def activations(student, layers, X, _):
    return student.forward(layers, X)


@probe("backward", NETWORKS)
def gradients(student, *case):
    return flat(student.backward(*case))


@probe("gradient_step", NETWORKS)
def stepped(student, *case):
    return flat(student.gradient_step(*case, 0.7))


@probe("conv2d", CONVOLUTIONS)
def responses(student, *case):
    return student.conv2d(*case)


@probe("rnn_forward", SEQUENCES)
def states(student, *case):
    return student.rnn_forward(*case)
