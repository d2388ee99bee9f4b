import numpy as np

from grader import Chart, as_array

from .test_public import predictions, rounds_of, signs, table

ROUNDS = 8
X = table(
    [7, 9, 5, 2, 6, 4, 9, 3, 8, 5, 8, 8, 0, 1, 2, 5, 8, 3, 5, 8],
    [7, 5, 9, 1, 3, 7, 6, 7, 2, 7, 3, 2, 6, 4, 7, 4, 6, 5, 1, 9],
)
Y = signs("++-++++-+-++----+-+-")


def picture(student):
    """Error by round on 20 rows: each stump's weighted error, read from its alpha, and the share
    of the rows that the vote so far gets wrong."""
    model = student.AdaBoost(ROUNDS)
    model.fit(X, Y)
    stumps, alphas = rounds_of(model, X, ROUNDS)
    rounds = np.arange(1, len(stumps) + 1)
    ballots = [alpha * predictions(X, stump) for stump, alpha in zip(stumps, alphas, strict=True)]
    vote_errors = np.mean(np.cumsum(ballots, axis=0) * Y <= 0, axis=1)
    # The last point comes from `predict`, so that a fault there shows too.
    vote_errors[-1] = np.mean(as_array(model.predict(X), Y.shape) != Y)
    chart = Chart((0.5, ROUNDS + 0.5), (-0.03, 0.63), "round", "error")
    chart.line(rounds, vote_errors, 0, "the vote")
    chart.points(rounds, vote_errors, 0)
    chart.line(rounds, 1 / (1 + np.exp(2 * np.array(alphas))), 1, "each stump")
    return chart
