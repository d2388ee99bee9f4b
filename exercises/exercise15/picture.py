import numpy as np

from grader import Chart, as_array, as_parts

from .test_public import floats

X, Y = floats([[-2], [-1], [0], [1], [2]], [[0.1], [0.6], [0.9], [0.6], [0.1]])
START = [floats([[3], [-3]], [3, 3.5]), floats([[0.5, 1]], [0])]
GRID = np.linspace(-2.5, 2.5, 26)[:, None]


def picture(student):
    """A network with two hidden units learns a bump: its output after 0, 5 and 20 steps."""
    chart = Chart((-2.5, 2.5), (0, 1), "input", "output")
    chart.points(X[:, 0], Y[:, 0], 3, "targets")
    layers = START
    for series, (steps, label) in enumerate([(0, "start"), (5, "5 steps"), (15, "20 steps")]):
        for _ in range(steps):
            pairs = as_parts(student.gradient_step(layers, X, Y, 15.0))
            layers = [tuple(map(as_array, as_parts(pair, 2))) for pair in pairs]
        output = as_array(as_parts(student.forward(layers, GRID))[-1], GRID.shape)
        chart.line(GRID[:, 0], output[:, 0], series, label)
    return chart
