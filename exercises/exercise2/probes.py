import numpy as np

from grader import as_array, probe

from .test_public import column

# Around the origin and well spread, so that a permitted ridge moves no reading.
X = np.array(
    [
        [-1.5, 0.4, 1.1],
        [0.3, -1.2, 0.6],
        [1.4, 0.9, -0.8],
        [-0.6, -0.7, -1.3],
        [0.8, 1.6, 1.2],
        [2.1, -0.5, 0.2],
        [-1.1, 1.3, -0.4],
        [0.1, 0.2, -0.1],
    ]
)
Y = np.array([4.5, -1.25, 3.75, 0.5, 7.25, 2.5, -2.75, 1.5])
W = np.array([0.5, 2.0, 1.25, 3.0, 0.25, 1.5, 0.75, 4.0])
QUERIES = np.array([[0.5, 0.3, 0.4], [-0.7, 0.6, -0.2], [1.2, -0.1, 0.1]])
SHAPES_AND_TAUS = [(1, 0.7), (1, 1.0), (1, 2.5), (2, 0.8), (2, 1.7), (3, 1.3)]


@probe("gaussian_weights", [*SHAPES_AND_TAUS, (1, 0.4)])
def weights(student, d, tau):
    return as_array(student.gaussian_weights(X[:, :d], QUERIES[0, :d], tau))


@probe("weighted_least_squares", [(8, 1), (8, 2), (8, 3), (5, 2), (6, 3)])
def coefficients(student, n, d):
    return as_array(student.weighted_least_squares(X[:n, :d], Y[:n], W[:n]))


@probe("weighted_least_squares", [0.02, 100])
def coefficients_of_one_column(student, scale):
    return as_array(student.weighted_least_squares(column(1, 2, -3), Y[:3], scale * W[:3]))


@probe("lwr_predict", SHAPES_AND_TAUS)
def predictions(student, d, tau):
    return as_array(student.lwr_predict(X[:, :d], Y, QUERIES[:, :d], tau))
