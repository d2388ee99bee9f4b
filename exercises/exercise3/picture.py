from contextlib import suppress

import numpy as np

from grader import Chart, as_number, as_parts

X = np.arange(10.0)
Y = np.array([0, 0, 0, 1, 0, 1, 1, 1, 0, 1])


def picture(student):
    """The gain of each threshold for the labels 0 0 0 1 0 1 1 1 0 1 at x = 0 to 9, and the best."""
    thresholds = X[:-1] + 0.5
    gains = student.information_gain.each((Y, (t >= X).astype(int)) for t in thresholds)
    chart = Chart((0, 9), (-0.5, 1), "threshold", "gain (bits)")
    chart.line([0, 9], [0, 0], series=5)
    chart.line(thresholds, [as_number(gain) for gain in gains], label="information_gain")
    with suppress(Exception):  # the curve is worth seeing before best_split works
        _, threshold, gain = as_parts(student.best_split(X[:, None], Y), 3)
        # All thresholds in one gap are the same split, so they are drawn at its middle.
        chart.points([np.floor(as_number(threshold)) + 0.5], [as_number(gain)], 1, "best_split")
    return chart
