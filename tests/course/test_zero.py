"""Answers that go wrong only at 0: they take it for "nothing yet", or round to just past it.

Each is graded as written, and again with that one fault mended.
"""

import pytest
from support import grade_source, reference_with, tasks_of

from grader.checks.declarations import Mistake
from grader.judge.running.outcome import run_check

ENTROPY_SPLIT = """
    def best_split(X, y):
        def h(labels):
            return -sum(c / len(labels) * math.log2(c / len(labels))
                        for c in Counter(labels).values())
        best, top = None, {}
        for j, x in enumerate(X.T):
            for cut in np.unique(x)[:-1]:
                a, b = y[x <= cut], y[x > cut]
                gain = GAIN
                if gain >= top:
                    best, top = (j, cut, gain), gain
        return best
"""
TREE_SPLIT = """
    def NAME(X, y, min_leaf=1):
        def impurity(y):
            return IMPURITY
        best, top = None, {}
        for j, x in enumerate(X.T):
            for cut in np.unique(x)[:-1]:
                a, b = y[x <= cut], y[x > cut]
                gain = impurity(y) - (len(a) * impurity(a) + len(b) * impurity(b)) / len(y)
                if min(len(a), len(b)) >= min_leaf and gain >= top:
                    best, top = (j, cut), gain
        return best
"""
GINI = "1 - np.sum((np.unique(y, return_counts=True)[1] / len(y)) ** 2)"
GINI_SPLIT = TREE_SPLIT.replace("IMPURITY", GINI)
OWN_TREE = """
    def grow_tree(X, y, max_depth=None, min_leaf=1):
        return grow(X, y, max_depth, lambda X, y: choose(X, y, min_leaf), commonest)
"""
STUMP = """
    def fit_stump(X, y, w):
        best, lowest = None, {}
        for j, x in enumerate(X.T):
            for cut in np.unique(x)[:-1]:
                for polarity in (1, -1):
                    error = np.sum(w[np.where(x > cut, polarity, -polarity) != y])
                    if error <= lowest:
                        best, lowest = (j, cut, polarity), error
        return best
"""
# The threshold is moved to the middle of its gap, and then tested for truth.
MIDPOINT = """
    right = NAME
    def NAME(X, *args, **kwargs):
        if (split := right(X, *args, **kwargs)) is None:
            return None
        x, cut = X[:, split[0]], split[1]
        cut = (x[x <= cut].max() + x[x > cut].min()) / 2
        return None if cut == {} else (split[0], cut, *split[2:])
"""
MARGIN = """
    def margin(X, y, w, b):
        least = {0}
        for product in y * (X @ w + b):
            if least == {0} or product < least:
                least = product
        return least / np.linalg.norm(w)
"""
LOG_SUM = """
    def total(values):
        so_far = {0}
        for value in values:
            so_far = value if so_far == {0} else np.logaddexp(so_far, value)
        return so_far
    def log_sum(unary, pairwise):
        g = unary[0]
        for row in unary[1:]:
            g = row + np.array([total(g + column) for column in pairwise.T])
        return total(g)
"""
PARTITION = """
    def crf_log_partition(unary, pairwise):
        return log_sum(unary, pairwise)
"""
FORWARD = """
    def forward(start, transition, emission, words):
        unary = np.log(emission[:, words].T)
        unary[0] += np.log(start)
        return log_sum(unary, np.log(transition))
"""
VITERBI = """
    def viterbi(start, transition, emission, words):
        def best(scores):
            top = {0}
            for tag, score in enumerate(scores):
                if top == {0} or score > top:
                    top, winner = score, tag
            return winner
        scores, paths = np.log(start * emission[:, words[0]]), [[j] for j in range(len(start))]
        for word in words[1:]:
            steps = scores[:, None] + np.log(transition * emission[:, word])
            before = [best(column) for column in steps.T]
            scores = steps[before, range(len(start))]
            paths = [[*paths[i], j] for j, i in enumerate(before)]
        return paths[best(scores)]
"""
GAINS = [
    "h(y) - len(a) / len(y) * h(a) - len(b) / len(y) * h(b)",
    "h(y) - (len(a) * h(a) + len(b) * h(b)) / len(y)",
    "information_gain(y, x <= cut)",
]
# Exercise, task, code, the faulty value, the right value, and the mistake that it is named as.
ANSWERS = [
    *(
        (3, "best_split", ENTROPY_SPLIT.replace("GAIN", gain), 0, -1, "gain-rounds-below-zero")
        for gain in GAINS
    ),
    (3, "best_split", MIDPOINT.replace("NAME", "best_split"), 0, None, None),
    (7, "fit_stump", STUMP, 0.5, 1, None),
    (7, "fit_stump", MIDPOINT.replace("NAME", "fit_stump"), 0, None, None),
    (13, "margin", MARGIN, 0, None, None),
    (14, "gini_split", GINI_SPLIT.replace("NAME", "gini_split"), 0, -1, None),
    (14, "gini_split", MIDPOINT.replace("NAME", "gini_split"), 0, None, None),
    (14, "grow_tree", GINI_SPLIT.replace("NAME", "choose") + OWN_TREE, 0, -1, None),
    (
        14,
        "grow_regression_tree",
        TREE_SPLIT.replace("NAME", "squared_error_split").replace("IMPURITY", "np.var(y)"),
        0,
        -1,
        None,
    ),
    (16, "crf_log_partition", LOG_SUM + PARTITION, 0, None, "zero-taken-for-nothing"),
    (16, "forward", LOG_SUM + FORWARD, 0, None, "zero-taken-for-nothing"),
    (16, "viterbi", VITERBI, 0, None, None),
]
each_answer = pytest.mark.parametrize(
    ("number", "task", "code", "faulty", "right", "name"),
    ANSWERS,
    ids=[f"exercise{number}-{task}" for number, task, *_ in ANSWERS],
)


@each_answer
def test_the_fault_loses_points_under_every_seed(grader, number, task, code, faulty, right, name):
    exercise, names = f"exercise{number}", {}
    exec(reference_with(exercise, code.format(faulty)), names)
    judge = grader.judge(exercise)
    session = judge.answers.session(Mistake(task, "faulty", "", names[task]))
    checks = [check for check in judge.checks if check.task == task and check.hidden]
    for seed in map(str, range(8)):
        assert not all(run_check(c, session, judge.answers.reference, seed).passed for c in checks)


@each_answer
def test_only_the_fault_costs_points(grader, number, task, code, faulty, right, name):
    def graded(value):
        exercise = f"exercise{number}"
        source = reference_with(exercise, code.format(value))
        return tasks_of(grade_source(grader, exercise, source))[task]

    assert graded(right).passed
    if name:
        assert graded(faulty).diagnosis.id == name
