import numpy as np

from grader import Chart, as_array, as_parts

from .spies import MakeModel
from .test_public import sample

X, Y, FOLDS = sample(np.random.RandomState(28), [0, 1], 6, [30, 30, 30])
SIZES = np.array([4, 12, 30, 60])


def picture(student):
    """The learning curves of NearestMean over three folds, with a bar of one spread either way."""
    tables = as_parts(student.learning_curve(MakeModel(), X, Y, FOLDS, SIZES), 2)
    chart = Chart((0, 64), (0.4, 1.05), "training rows", "accuracy")
    for series, label in enumerate(("training", "validation")):
        summary = student.mean_and_spread(as_array(tables[series], (len(SIZES), len(FOLDS))))
        mean, spread = (as_array(part, SIZES.shape) for part in as_parts(summary, 2))
        chart.line(SIZES, mean, series, label)
        for size, low, high in zip(SIZES + series - 0.5, mean - spread, mean + spread, strict=True):
            chart.line([size, size], [low, high], series)
    return chart
