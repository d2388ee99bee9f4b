import functools
import math

import numpy as np

from grader import as_array, as_number, as_parts, probe

from .test_public import as_stump, predictions, signs, table

# Columns, labels and weights in percent. No two stumps tie, with these weights or with equal ones.
WEIGHTED = [
    ([[6, 3, 5, 7, 1, 4, 2]], "+---++-", [30, 17, 21, 14, 7, 9, 2]),
    ([[1, 6, 4, 5, 3, 7, 2]], "-+-+--+", [13, 6, 44, 3, 11, 5, 18]),
    ([[2, 7, 6, 5, 1, 4, 3], [4, 3, 2, 6, 5, 1, 7]], "--++-++", [17, 25, 5, 17, 11, 10, 15]),
    ([[7, 5, 3, 2, 1, 6, 4], [1, 7, 3, 2, 4, 5, 6]], "-+-+--+", [11, 26, 4, 15, 9, 22, 13]),
    ([[2, 1, 3, 4, 5, 7, 6], [2, 7, 1, 5, 4, 3, 6]], "+--+--+", [24, 9, 7, 6, 19, 18, 17]),
    ([[4, 3, 5, 7, 1, 6, 2], [3, 1, 7, 4, 2, 5, 6]], "-+-+-+-", [8, 19, 3, 14, 22, 25, 9]),
]
MIXED = [1, 3, 5, 2, 4, 6]
# One stump fits each of these without error, and each has one hard feature.
SEPARABLE = [
    (table([1, 2, 3, 4, 5]), "-++++"),
    (table([1, 2, 3, 4, 5]), "----+"),
    (table([0.1, 0.2, 0.3, 0.4, 0.5, 0.6]), "---+++"),
    (table([1, 2, 3, 4, 5, 90_000]), "---+++"),
    (table(MIXED, [11, 12, 13, 14, 15, 16]), "---+++"),
    (table(*[MIXED] * 5, [1, 2, 3, 4, 5, 6]), "---+++"),
]
# No two stumps tie in the first three rounds, with the right weights or the usual wrong ones.
# In the second set, the first stump outvotes the other two together.
BOOSTED = [
    (
        table([1, 3, 2, 5, 4, 5, 5, 2, 2, 5, 3], [3, 2, 5, 3, 5, 5, 5, 4, 3, 4, 4]),
        signs("-+-+--+--+-"),
    ),
    (
        table(
            [4, 2, 2, 4, 2, 4, 2, 2, 4, 1, 4, 5, 4, 4], [2, 4, 3, 4, 4, 3, 5, 4, 2, 5, 3, 4, 1, 5]
        ),
        signs("++-+----+-++++"),
    ),
]
XOR = table([1, 1, 2, 2], [1, 2, 1, 2]), signs("-++-")
UPDATES = [
    ([0.1, 0.2, 0.3, 0.4], 0.4, "++--", "+--+"),
    ([0.5, 0.3, 0.2], 1.3, "+-+", "++-"),
    ([0.05, 0.15, 0.1, 0.3, 0.4], 0.7, "-++-+", "-+++-"),
    ([0.25, 0.25, 0.25, 0.25], 0.55, "+--+", "+-++"),
    ([0.6, 0.1, 0.3], 0.2, "--+", "-++"),
]


def holds(fact):
    """NaN reads as a crash, so a second slip in a corner does not hide the main mistake."""
    return True if fact else math.nan


def outline(X, stump):
    """What all the thresholds in one gap have in common."""
    column, threshold, polarity = as_stump(stump, X)
    return [column, int(np.sum(X[:, column] <= threshold)), polarity]


def rows_wrong(student, X, y):
    stump = student.fit_stump(X, y, np.full(len(y), 1 / len(y)))
    try:
        return np.sum(predictions(X, as_stump(stump, X)) != y)
    except AssertionError:
        return None


@probe("fit_stump", WEIGHTED)
def chosen_stump(student, columns, labels, percents):
    """Thresholds are about 10 or more here, which tells them from columns and polarities."""
    X = 10 * table(*columns)
    stump = as_parts(student.fit_stump(X, signs(labels), np.divide(percents, 100)), 3)
    if isinstance(stump[0], float) or stump[2] not in (1, -1):
        return ["malformed", [part if abs(part) < 5 else "threshold" for part in stump]]
    return outline(X, stump)


@probe("fit_stump", SEPARABLE)
def finds_perfect_stump(student, X, labels):
    return holds(rows_wrong(student, X, signs(labels)) == 0)


@probe("fit_stump")
def passes_over_a_constant_column(student):
    """Read only if other columns in the same place, with repeats or without, do no harm."""

    def is_found(first):
        try:
            return rows_wrong(student, table(first, [1, 2, 3, 4, 5, 6]), signs("---+++")) == 0
        except Exception:
            return False

    return holds(is_found([2] * 6) or not (is_found(MIXED) and is_found([2, 2, 2, 2, 2, 3])))


@probe("fit_stump")
def repeats_stay_together(student):
    return holds(rows_wrong(student, table([1, 2, 2, 2, 2, 3, 3]), signs("--+++++")) == 1)


@probe("fit_stump")
def answers_at_half(student):
    return holds(rows_wrong(student, *XOR) == 2)


@probe("learner_weight", [0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.45, 0.5, 0.6, 0.9])
def alpha(student, error):
    """Two decimals, so that the size of an epsilon does not matter."""
    return round(as_number(student.learner_weight(error)), 2)


@probe("learner_weight")
def exact_at_small_errors(student):
    """One of these odds is the cube of the other, so its logarithm is three times as large."""
    small, larger = student.learner_weight.each([0.001, 1 / (1 + 999 ** (1 / 3))])
    return holds(math.isclose(small, 3 * larger, rel_tol=5e-6))


@probe("learner_weight")
def say_at_zero(student):
    perfect, good = student.learner_weight.each([0.0, 0.1])
    return perfect * good > 0 if math.isfinite(perfect) else math.nan


@probe("update_weights", UPDATES)
def new_weights(student, w, alpha, labels, predicted):
    result = student.update_weights(np.array(w), alpha, signs(labels), signs(predicted))
    return as_array(result, (len(w),))


def fitted(student, X, y, *n_rounds):
    model = student.AdaBoost(*n_rounds)
    model.fit(X, y)
    return model


def flaw_at_the_start(student):
    """Either flaw would make the other readings depend on accidents of the code."""
    # The best stump gets one row wrong. Counted as an error of 1, that gives a huge negative alpha.
    alphas = list(fitted(student, table(range(7)), signs("---+-++"), 1).alphas_)
    left_over = getattr(student.AdaBoost(3), "stumps_", None)
    if left_over is not None and len(left_over):
        return "shared"
    return "error is a count" if len(alphas) == 1 and np.all(np.less(alphas[0], -4)) else None


def if_start_is_sound(read):
    @functools.wraps(read)
    def reading(student, *case):
        return flaw_at_the_start(student) or read(student, *case)

    return reading


@probe("AdaBoost", BOOSTED)
@if_start_is_sound
def first_stumps(student, X, y):
    return [outline(X, stump) for stump in fitted(student, X, y, 3).stumps_[:3]]


@probe("AdaBoost", BOOSTED)
@if_start_is_sound
def first_alphas(student, X, y):
    return as_array(fitted(student, X, y, 3).alphas_)[:3]


@probe("AdaBoost", [(*data, part) for data in BOOSTED for part in range(3)])
@if_start_is_sound
def predicted(student, X, y, part):
    """New rows are made of the data's own values, so all thresholds in one gap agree on them."""
    grid = np.array([(a, b) for a in np.unique(X[:, 0]) for b in np.unique(X[:, 1])])
    return as_array(fitted(student, X, y, 3).predict(grid[part::3]))


@probe("AdaBoost")
@if_start_is_sound
def predicted_by_a_weak_stump(student):
    X = table([1, 1, 1, 2, 2, 2])
    model = fitted(student, X, signs("--++-+"), 1)
    return as_array(model.predict(X)) if len(model.stumps_) else math.nan


@probe("AdaBoost", ["---+++-++", "+++---+--"])
@if_start_is_sound
def on_the_threshold(student, labels):
    X = table(range(9))
    model = fitted(student, X, signs(labels), 1)
    return as_array(model.predict(table([cut for _, cut, _ in model.stumps_[:1]])))


@probe("AdaBoost", [(2,), (5,), (), (52,)])
@if_start_is_sound
def runs_every_round(student, *n_rounds):
    model = fitted(student, table(range(10)), signs("+++---+++-"), *n_rounds)
    return holds(len(model.stumps_) == (n_rounds or [50])[0])


@probe("AdaBoost")
@if_start_is_sound
def runs_on_when_the_vote_stays_wrong(student):
    """Stumps repeat here and errors pass 0.49, but no vote gets every row right."""
    X = table([1, 1, 1, 1, 2, 2], [1, 1, 1, 2, 1, 2])
    return holds(len(fitted(student, X, signs("---++-"), 7).stumps_) == 7)


@probe("AdaBoost")
@if_start_is_sound
def second_fit_replaces(student):
    model = fitted(student, *BOOSTED[0], 3)
    before = len(model.stumps_)
    model.fit(*BOOSTED[0])
    return holds(len(model.stumps_) != 2 * before)


@probe("AdaBoost")
@if_start_is_sound
def returns_something(student):
    return holds(student.AdaBoost(1).fit(*BOOSTED[0]) is not None)


@probe("AdaBoost")
@if_start_is_sound
def perfect_stump(student):
    alphas = as_array(fitted(student, table([1, 2, 3, 4]), signs("--++"), 2).alphas_)
    return len(alphas) > 0 if np.isfinite(alphas).all() else math.nan


@probe("AdaBoost")
@if_start_is_sound
def fits_useless_data(student):
    fitted(student, *XOR, 2)
    return True


@probe("AdaBoost")
@if_start_is_sound
def one_label_a_row(student):
    return holds(np.shape(fitted(student, *XOR, 2).predict(XOR[0])) == (4,))


@probe("AdaBoost")
@if_start_is_sound
def no_zero_labels(student):
    return holds(np.all(fitted(student, *XOR, 2).predict(XOR[0])))
