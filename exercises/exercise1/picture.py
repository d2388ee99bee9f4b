import numpy as np

from grader import Chart, as_labels

SPECIES = ("setosa", "versicolor", "virginica")
# Petal length and width, in cm, of six flowers of each species in Fisher's iris data.
PETALS = np.array(
    [
        [(1.4, 0.2), (1.7, 0.4), (1.1, 0.1), (1.9, 0.2), (1.6, 0.6), (1.3, 0.4)],
        [(4.7, 1.4), (3.3, 1.0), (4.8, 1.8), (4.0, 1.3), (5.1, 1.6), (4.1, 1.0)],
        [(6.0, 2.5), (5.1, 1.9), (4.5, 1.7), (6.7, 2.0), (5.6, 1.4), (5.3, 2.3)],
    ]
)
X, Y = PETALS.reshape(-1, 2), np.repeat([0, 1, 2], 6)
WIDTH, HEIGHT = 26, 13
CELLS = np.array([(0.625 + i / 4, 0.1 + j / 5) for j in range(HEIGHT) for i in range(WIDTH)])


def picture(student):
    """The decision regions of k = 3 on 18 iris flowers. Cells with a tied vote may differ."""
    model = student.KNNClassifier(3)
    model.fit(X, Y)
    predicted = as_labels(model.predict(CELLS), (len(CELLS),))
    classes = [label if label in (0, 1, 2) else -1 for label in predicted]
    chart = Chart((0.5, 7), (0, 2.6), "petal length (cm)", "petal width (cm)")
    chart.regions(np.reshape(classes, (HEIGHT, WIDTH)))
    for series, name in enumerate(SPECIES):
        chart.points(*PETALS[series].T, series, name)
    return chart
