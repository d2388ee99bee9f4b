import numpy as np

from grader import Chart, as_indices

N, SAMPLES = 20, 25


def picture(student):
    """How often each of 20 rows was drawn: in one sample of 20, and on average over 25."""
    drawn = student.bootstrap_indices.each([(N, N, np.random.default_rng(3))] * SAMPLES)
    counts = np.array([np.bincount(as_indices(rows, N + 1), minlength=N + 1) for rows in drawn])
    shown = np.arange(N + counts[:, N].any())  # an index that is one too high gets a bar too
    chart = Chart((-1, N + 1), (0, 5), "row", "times drawn")
    chart.bars(shown, counts[0, shown], label="one sample")
    chart.points(shown, counts[:, shown].mean(axis=0), series=1, label="average")
    return chart
