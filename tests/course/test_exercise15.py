"""Holds the reference of exercise15 to Mazur's figures, finite differences and the libraries."""

from functools import partial

import numpy as np
import pytest
from scipy.signal import correlate, lfilter
from sklearn.neural_network import MLPClassifier
from support import BUNDLED_COURSE

from grader import expect_gradient
from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise15")
reference = load_module(EXERCISE, EXERCISE.reference)
oracle = load_module(EXERCISE, EXERCISE.oracle)

# Matt Mazur, "A Step by Step Backpropagation Example", 2015.
LAYERS = [
    (np.array([[0.15, 0.2], [0.25, 0.3]]), np.full(2, 0.35)),
    (np.array([[0.4, 0.45], [0.5, 0.55]]), np.full(2, 0.6)),
]
X, Y = np.array([[0.05, 0.1]]), np.array([[0.01, 0.99]])


def loss(layers):
    return oracle.loss_at(oracle.flatten(layers), layers, X, Y)


def near(values, digits=9):
    return pytest.approx(np.array(values), abs=0.6 * 10**-digits)


def test_mazur_s_step():
    hidden, output = reference.forward(LAYERS, X)
    assert hidden == near([[0.593270, 0.596884]], 6)
    assert output == near([[0.751365070, 0.772928465]])
    (_, hidden_db), (dW, db) = reference.backward(LAYERS, X, Y)
    assert np.r_[hidden_db, db, dW[0, 0]] == near(
        [0.008771, 0.009954, 0.138499, -0.038098, 0.082167], 6
    )
    moved = (first, _), (second, _) = reference.gradient_step(LAYERS, X, Y, 0.5)
    assert first == near([[0.149780716, 0.199561432], [0.249751144, 0.299502287]])
    assert second == near([[0.358916480, 0.408666186], [0.511301270, 0.561370121]])
    weights_only = [(first, LAYERS[0][1]), (second, LAYERS[1][1])]
    assert np.r_[loss(LAYERS), loss(weights_only)] == near([0.298371109, 0.291027774])
    assert loss(moved) == near(0.280471, 6)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_forward_matches_scikit_learn_and_backward_matches_finite_differences():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(9, 4)), rng.integers(2, size=(9, 3))
    theirs = MLPClassifier((5, 2), activation="logistic", max_iter=3, random_state=0).fit(X, Y)
    layers = [(W.T, b) for W, b in zip(theirs.coefs_, theirs.intercepts_, strict=True)]
    assert reference.forward(layers, X)[-1] == pytest.approx(theirs.predict_proba(X))
    gradient = oracle.flatten(reference.backward(layers, X, Y))
    expect_gradient(
        gradient, partial(oracle.loss_at, layers=layers, X=X, Y=Y), oracle.flatten(layers)
    )


@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (2, 0), (1, 2), (3, 1)])
def test_conv2d_matches_scipy(stride, padding):
    rng = np.random.default_rng(0)
    image, kernels, biases = (
        rng.normal(size=(3, 6, 7)),
        rng.normal(size=(2, 3, 2, 3)),
        rng.random(2),
    )
    padded = np.stack([np.pad(channel, padding) for channel in image])
    theirs = np.array([correlate(padded, kernel, "valid")[0] for kernel in kernels])
    ours = reference.conv2d(image, kernels, biases, stride, padding)
    assert ours == pytest.approx(theirs[:, ::stride, ::stride] + biases[:, None, None])


def test_a_recurrent_unit_with_tiny_inputs_is_a_linear_filter():
    inputs = np.random.default_rng(0).normal(0, 1e-5, 30)
    ours = reference.rnn_forward(inputs[:, None], np.array([[2.0]]), np.array([[0.7]]), np.zeros(1))
    assert ours[:, 0] == pytest.approx(lfilter([2], [1, -0.7], inputs), rel=1e-5)


def test_the_statement_s_edge_and_pulse():
    edges = reference.conv2d(np.array([[[0.0, 0, 5, 5]]]), np.array([[[[1.0, -1]]]]), np.zeros(1))
    assert edges.tolist() == [[[0, -5, 0]]]
    states = reference.rnn_forward(np.eye(3, 1), np.eye(1), np.eye(1) / 2, np.zeros(1))
    assert states[:, 0] == near([0.7616, 0.3634, 0.1797], 4)


def test_the_statement_s_xor():
    rng = np.random.default_rng(0)
    X, Y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0.0], [1], [1], [0]])
    layers = [(rng.normal(size=(4, 2)), np.zeros(4)), (rng.normal(size=(1, 4)), np.zeros(1))]
    for _ in range(2000):
        layers = reference.gradient_step(layers, X, Y, 5.0)
    assert reference.forward(layers, X)[-1] == pytest.approx(Y, abs=0.05)
