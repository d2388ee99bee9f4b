import numpy as np

from grader import Chart, as_array, as_number, as_parts

PLACES = np.linspace(-1, 1, 12)
Y = 2 + np.sin(3 * PLACES) + np.random.RandomState(3).normal(0, 0.25, 12)
GRID = np.linspace(-1, 1, 41)


def picture(student):
    """Polynomials of degree 1, 3 and 9, fitted by least squares to 12 noisy points."""
    chart = Chart((-1.05, 1.05), (-1.5, 4), "x", "y")
    chart.points(PLACES, Y, 5)
    for series, degree in enumerate([1, 3, 9]):
        X, grid = map(
            as_array, student.polynomial_features.each([(PLACES, degree), (GRID, degree)])
        )
        w, b = as_parts(student.least_squares(X, Y), 2)
        chart.line(GRID, grid @ as_array(w) + as_number(b), series, f"degree {degree}")
    return chart
