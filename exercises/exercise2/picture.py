import numpy as np

from grader import Chart, as_array

X = np.linspace(0, 10, 40)[:, None]
Y = np.sin(X[:, 0]) + np.random.RandomState(0).normal(0, 0.1, 40)
QUERIES = np.linspace(0, 10, 36)[:, None]


def picture(student):
    """The curve fitted with tau = 0.5 to 40 noisy points of a sine wave."""
    curve = as_array(student.lwr_predict(X, Y, QUERIES, 0.5), (len(QUERIES),))
    chart = Chart((-0.3, 10.3), (-1.5, 1.5), "x", "y")
    chart.points(X, Y, 1, "training points")
    chart.line(QUERIES, curve, 0, "fitted curve")
    return chart
