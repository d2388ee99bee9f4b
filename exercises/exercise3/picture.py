import numpy as np

from grader import Chart, as_number

X = np.arange(10.0)
Y = np.array([0, 0, 0, 1, 0, 1, 1, 1, 0, 1])


def picture(student):
    """The gain of each threshold on ten rows."""
    thresholds = X[:-1] + 0.5
    gains = student.information_gain.each((Y, threshold >= X) for threshold in thresholds)
    chart = Chart((0, 9), (0, 0.6), "threshold", "gain (bits)")
    chart.line(thresholds, [as_number(gain) for gain in gains])
    return chart
