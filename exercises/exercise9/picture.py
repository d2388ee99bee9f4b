import numpy as np

from grader import Chart, as_array

N, P = 16, 0.3


def picture(student):
    """The binomial for 16 trials with p = 0.3, and the normal approximation to each of its bars."""
    counts = np.arange(N + 1)
    approximations = student.normal_approximation.each([(N, P, k, k) for k in range(N + 1)])
    chart = Chart((-1, N + 1), (0, 0.25), "successes", "probability")
    curve = as_array(list(approximations), counts.shape)
    chart.bars(counts, as_array(student.binomial_pmf(N, P), counts.shape), 0, "binomial")
    chart.points(counts, curve, 1, "normal")
    return chart
