import numpy as np

from grader import as_number, probe


@probe("entropy", [np.array(labels) for labels in ([0, 1], [0, 0, 1], [1, 1], [0, 1, 2, 2])])
def entropy(student, labels):
    return as_number(student.entropy(labels))
