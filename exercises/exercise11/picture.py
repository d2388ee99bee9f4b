import numpy as np

from grader import Chart, as_array, as_parts

from .test_public import regression

X, Y = regression(np.random.RandomState(1), 8, [3, -2, 0.8])
LAMS = np.linspace(0, 8, 9)


def picture(student):
    """Three weights as lam grows. Ridge shrinks them all; lasso sets one after another to 0."""
    chart = Chart((0, 8), (-2.5, 3.5), "lam", "weight")
    for series, name in enumerate(["lasso", "ridge"]):
        fits = getattr(student, name).each([(X, Y, lam) for lam in LAMS])
        for path in np.transpose([as_array(as_parts(fit, 2)[0], (3,)) for fit in fits]):
            chart.line(LAMS, path, series, name)
    return chart
