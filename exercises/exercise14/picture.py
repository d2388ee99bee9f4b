import numpy as np

from grader import Chart, as_array

from .trees import answers

X = np.arange(14.0)[:, None]
Y = np.array([0.2, 1.3, 2.9, 3.4, 4.1, 3.2, 2.1, 0.6, -0.9, -2.3, -2.7, -1.8, -0.4, 1.6])
# Each row's value is drawn as a flat step, so that the choice of thresholds does not show.
STEPS = (X + [-0.5, 0.5]).ravel()


def picture(student):
    """One regression tree of depth 2, and five such trees boosted at a rate of 0.5."""
    chart = Chart((-0.5, 13.5), (-4, 6), "x", "y")
    chart.points(X[:, 0], Y, 2, "data")
    alone = answers(student.grow_regression_tree(X, Y, 2), X)
    chart.line(STEPS, np.repeat(alone, 2), 1, "one tree")
    model = student.GradientBoosting(5, 0.5, 2)
    model.fit(X, Y)
    chart.line(STEPS, np.repeat(as_array(model.predict(X), len(X)), 2), 0, "boosted")
    return chart
