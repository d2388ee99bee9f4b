"""Exercise 15: Neural networks. The statement is in README.md."""

import numpy as np

# A pair (W, b) for each layer. W has one row for each unit.
Layers = list[tuple[np.ndarray, np.ndarray]]


def forward(layers: Layers, X: np.ndarray) -> list[np.ndarray]:
    """The sigmoid activations of each layer, with shape `(n, units)`. `X` is not among them."""
    raise NotImplementedError


def backward(layers: Layers, X: np.ndarray, Y: np.ndarray) -> Layers:
    """Each layer's `(dW, db)`, for half the summed squared error divided by the number of rows."""
    raise NotImplementedError


def gradient_step(layers: Layers, X: np.ndarray, Y: np.ndarray, rate: float) -> Layers:
    """A new network, one step of gradient descent on from this one."""
    raise NotImplementedError


def conv2d(
    image: np.ndarray, kernels: np.ndarray, biases: np.ndarray, stride: int = 1, padding: int = 0
) -> np.ndarray:
    """Each filter's response at each position, with shape `(filters, out_height, out_width)`."""
    raise NotImplementedError


def rnn_forward(
    X: np.ndarray, W_x: np.ndarray, W_h: np.ndarray, b: np.ndarray, h0: np.ndarray | None = None
) -> np.ndarray:
    """The state after each row of `X`, with shape `(T, units)`."""
    raise NotImplementedError


if __name__ == "__main__":
    mazur = [
        (np.array([[0.15, 0.20], [0.25, 0.30]]), np.array([0.35, 0.35])),
        (np.array([[0.40, 0.45], [0.50, 0.55]]), np.array([0.60, 0.60])),
    ]
    given, wanted = np.array([[0.05, 0.10]]), np.array([[0.01, 0.99]])
    print("output, should be 0.751365, 0.772928:", forward(mazur, given)[-1])
    print("first db, should be 0.008771, 0.009954:", backward(mazur, given, wanted)[0][1])
    print("last W, should start with 0.358916:", gradient_step(mazur, given, wanted, 0.5)[-1][0])
    strip, edge = np.array([[[0.0, 0, 5, 5]]]), np.array([[[[1.0, -1]]]])
    print("edges, should be 0, -5, 0:", conv2d(strip, edge, np.zeros(1)))
    pulse, one = np.array([[1.0], [0], [0]]), np.ones((1, 1))
    print("should be 0.7616, 0.3634, 0.1797:", rnn_forward(pulse, one, one / 2, np.zeros(1)))
