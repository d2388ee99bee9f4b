import numpy as np

from grader import Chart, as_array

X = np.array([-2, -1.7, -1.3, -1, -0.7, -0.4, -0.1, 0.2, 0.5, 0.9, 1.3, 1.9])[:, None]
Y = np.array([0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 1, 1])
GRID = np.linspace(-3, 3, 41)[:, None]


def picture(student):
    """The fitted probability of label 1. The stronger penalty gives the flatter curve."""
    chart = Chart((-3, 3), (-0.1, 1.1), "x", "probability")
    chart.points(X, Y, 5)
    for series, lam in enumerate([0.03, 0.3]):
        model = student.LogisticClassifier(lam)
        model.fit(X, Y)
        chart.line(GRID, as_array(model.predict_proba(GRID), (len(GRID),)), series, f"lam = {lam}")
    return chart
