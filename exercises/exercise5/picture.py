import numpy as np

from grader import Chart, as_indices, as_parts

N, K = 14, 4


def picture(student):
    """The folds of kfold_indices(14, 4). Each row should be tested once, and train otherwise."""
    folds = as_parts(student.kfold_indices(N, K))[: 2 * K]
    lines = max(len(folds), K)
    ticks = {i: str(i) for i in range(lines)}
    chart = Chart((-0.5, N - 0.5), (lines - 0.5, -0.5), "row", "fold", yticks=ticks)
    grid = np.full((lines, N), -1)
    for i, fold in enumerate(folds):
        train, test = (as_indices(part, N) for part in as_parts(fold, 2))
        grid[i, train] = 0
        grid[i, test] = np.where(grid[i, test] == 0, 2, 1)
    chart.regions(grid[::-1], ["train", "test", "both" if (grid == 2).any() else ""])
    fold, row = np.nonzero(grid > 0)
    chart.points(row, fold, series=1)
    return chart
