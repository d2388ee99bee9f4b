import numpy as np

from grader import as_array, as_number, probe


def rows(labels, matrix, *positive):
    """`matrix[i][j]` rows are really `labels[i]`, and are predicted as `labels[j]`."""
    truth, guess = np.divmod(np.repeat(np.arange(np.size(matrix)), np.ravel(matrix)), len(labels))
    return np.array(labels)[truth], np.array(labels)[guess], *positive


TWO = [[3, 2], [1, 7]]
THREE = [[4, 1, 2], [6, 3, 5], [8, 7, 9]]
CASES = [
    rows([1, 0], TWO),
    rows([0, 1], TWO),
    rows([1, 0], [[2, 5], [4, 1]]),
    rows([1, 0], [[1, 2], [6, 4]]),
    rows([0, 1], [[5, 3], [8, 4]]),
    rows([1, 0], [[4, 3], [2, 9]], 1),
    rows([0, 1], [[2, 1], [4, 3]], 1),
    rows([0, 1], TWO, 0),
    rows([1, -1], TWO),
    rows([1, 2], TWO),
    rows([1, 2], TWO, 2),
    rows([0, 1, 2], THREE),
    rows([0, 1, 2], THREE, 2),
    rows(["ham", "spam"], TWO, "spam"),
    rows(["a", "b", "c"], THREE, "a"),
    rows([1, 0], [[0, 2], [0, 3]]),
    rows([1, 0], [[0, 0], [2, 3]]),
    rows([1, 0], [[0, 0], [0, 3]]),
    rows([1, 0], [[0, 1], [2, 3]]),
    rows([1, 0], [[2, 0], [0, 3]]),
]


@probe("confusion_counts", CASES)
def counts(student, *case):
    first, again = (as_array(student.confusion_counts(*case), (4,)) for _ in range(2))
    return "grows" if again.sum() == first.sum() + len(case[0]) else first


@probe("precision", CASES)
def precision(student, *case):
    return as_number(student.precision(*case))


@probe("recall", CASES)
def recall(student, *case):
    return as_number(student.recall(*case))


@probe("f1_score", CASES)
def f1_score(student, *case):
    return as_number(student.f1_score(*case))
