import math

import numpy as np

from grader import mistake

from . import reference
from .reference import confusion_counts as counts


def cells(real, called, really_not, called_not):
    masks = (real & called, really_not & called, real & called_not, really_not & called_not)
    return tuple(int(mask.sum()) for mask in masks)


def with_negative(y_true, y_pred, positive, negative):
    return cells(y_true == positive, y_pred == positive, y_true == negative, y_pred == negative)


def mixed_up_negatives(y_true, y_pred, positive):
    return int(np.sum((y_true != positive) & (y_pred != positive) & (y_true != y_pred)))


@mistake("confusion_counts")
def swapped_errors(y_true, y_pred, positive=1):
    """False positives and false negatives have changed places, in the counting or in the order of
    the result. A false positive is predicted positive but really negative, and comes second."""
    return counts(y_pred, y_true, positive)


@mistake(
    "confusion_counts",
    variants={"order": ["tn fp fn tp", "tp tn fp fn", "tp tn fn fp", "tp fp tn fn", "tp fn tn fp"]},
)
def count_order(y_true, y_pred, positive=1, *, order):
    """The four numbers are right, but they are in the wrong places. The order is `tp`, `fp`, `fn`,
    `tn`; other libraries use other orders."""
    tp, fp, fn, tn = counts(y_true, y_pred, positive)
    named = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    return tuple(named[cell] for cell in order.split())


@mistake("confusion_counts")
def classes_swapped(y_true, y_pred, positive=1):
    """Your counts are back to front, as if the positive label were the negative class. The first
    count is of rows where both the truth and the prediction equal `positive`."""
    return counts(y_true, y_pred, positive)[::-1]


@mistake("confusion_counts")
def ignores_positive(y_true, y_pred, positive=1):
    """You treat 1 as the positive label whatever `positive` says. Compare with the argument, and
    pass it on to every function that you call."""
    return counts(y_true, y_pred)


@mistake("confusion_counts", like=ignores_positive)
def one_against_zero(y_true, y_pred, positive=1):
    return with_negative(y_true, y_pred, 1, 0)


@mistake("confusion_counts")
def labels_as_truth_values(y_true, y_pred, positive=1):
    """You treat every label but 0 as positive, as a conversion to `bool` does. Only the label in
    `positive` is positive."""
    return counts(y_true.astype(bool), y_pred.astype(bool))


@mistake("confusion_counts")
def zero_is_the_negative(y_true, y_pred, positive=1):
    """You expect the negative label to be 0, so rows with other labels are lost or miscounted.
    Every label that is not `positive` is negative."""
    return with_negative(y_true, y_pred, positive, 0)


@mistake("confusion_counts", like=zero_is_the_negative)
def one_minus_positive(y_true, y_pred, positive=1):
    return with_negative(y_true, y_pred, positive, 1 - positive)


def by_branches(y_true, y_pred, positive, negative):
    """The counts from a chain of `if` and `elif`, and how many rows reach its end."""
    pairs = list(zip(y_true.tolist(), y_pred.tolist(), strict=True))
    tests = [(positive, positive), (negative, positive), (positive, negative), (negative, negative)]
    found = [0 if test in tests[:i] else pairs.count(test) for i, test in enumerate(tests)]
    return found, len(pairs) - sum(found)


@mistake("confusion_counts", like=zero_is_the_negative)
def zero_in_every_branch(y_true, y_pred, positive=1):
    return by_branches(y_true, y_pred, positive, 0)[0]


@mistake("confusion_counts", like=zero_is_the_negative)
def zero_in_all_but_else(y_true, y_pred, positive=1):
    (tp, fp, fn, tn), rest = by_branches(y_true, y_pred, positive, 0)
    return tp, fp, fn, tn + rest


@mistake("confusion_counts", like=ignores_positive)
def one_and_zero_in_all_but_else(y_true, y_pred, positive=1):
    return zero_in_all_but_else(y_true, y_pred)


@mistake("confusion_counts", like=zero_is_the_negative)
def zero_for_true_negatives(y_true, y_pred, positive=1):
    return *counts(y_true, y_pred, positive)[:3], zero_in_every_branch(y_true, y_pred, positive)[3]


@mistake("confusion_counts")
def one_negative_class(y_true, y_pred, positive=1):
    """You count only one of the other labels as negative. With three classes or more, all but
    `positive` are negative."""
    others = sorted({*y_true, *y_pred} - {positive})
    return with_negative(y_true, y_pred, positive, others[0] if others else None)


@mistake("confusion_counts")
def negatives_must_match(y_true, y_pred, positive=1):
    """You count a true negative only when the two labels are equal. If neither is the positive
    label, the row is a true negative even when they differ."""
    tp, fp, fn, tn = counts(y_true, y_pred, positive)
    return tp, fp, fn, tn - mixed_up_negatives(y_true, y_pred, positive)


@mistake("confusion_counts", like=negatives_must_match)
def mixed_up_negatives_as_misses(y_true, y_pred, positive=1):
    tp, fp, fn, tn = counts(y_true, y_pred, positive)
    mixed_up = mixed_up_negatives(y_true, y_pred, positive)
    return tp, fp, fn + mixed_up, tn - mixed_up


@mistake("confusion_counts", like=negatives_must_match)
def mixed_up_negatives_as_alarms(y_true, y_pred, positive=1):
    tp, fp, fn, tn = counts(y_true, y_pred, positive)
    mixed_up = mixed_up_negatives(y_true, y_pred, positive)
    return tp, fp + mixed_up, fn, tn - mixed_up


@mistake("confusion_counts")
def masks_compared(y_true, y_pred, positive=1):
    """You count the rows where two conditions agree, which includes those where both are false.
    Each cell needs both of its conditions to hold."""
    tp, fp, fn, tn = counts(y_true, y_pred, positive)
    return tp + tn, fp + fn, fp + fn, tp + tn


@mistake("confusion_counts", like=masks_compared)
def masks_compared_for_true_cells(y_true, y_pred, positive=1):
    tp, fp, fn, tn = counts(y_true, y_pred, positive)
    return tp + tn, fp, fn, tp + tn


@mistake("confusion_counts")
def true_positives_subtracted_twice(y_true, y_pred, positive=1):
    """Your true negatives fall short by the number of true positives. Those rows are among both the
    real and the predicted positives, so subtracting both takes them away twice."""
    tp, fp, fn, tn = counts(y_true, y_pred, positive)
    return tp, fp, fn, tn - tp


@mistake("confusion_counts")
def counts_stop_at_one(y_true, y_pred, positive=1):
    """No count of yours passes 1. Look for `= 1` or `=+ 1` in place of `+= 1`, or for `+=` on an
    array indexed by arrays, which adds to each cell only once."""
    return np.minimum(counts(y_true, y_pred, positive), 1)


@mistake("confusion_counts")
def nothing_is_positive(y_true, y_pred, positive=1):
    """You count every row as a true negative, so your test for the positive label never holds.
    Look for `is` in place of `==`, or for a comparison of a number with a string."""
    return 0, 0, 0, len(y_true)


TOTALS = np.zeros(4, int)


@mistake("confusion_counts")
def counts_kept_between_calls(y_true, y_pred, positive=1):
    """Your counts grow with every call. Counters at the top of the file, or in a default argument,
    are made only once: start them from 0 inside the function."""
    TOTALS[:] += counts(y_true, y_pred, positive)
    return TOTALS.copy()


@mistake("confusion_counts")
def or_for_and(y_true, y_pred, positive=1):
    """You count the rows where either condition holds. Each cell needs both. On masks, `|` and `+`
    mean or."""
    return tuple(len(y_true) - count for count in counts(y_true, y_pred, positive)[::-1])


@mistake("confusion_counts")
def every_match_is_positive(y_true, y_pred, positive=1):
    """Your true positives are all the rows where the two labels are equal. A true positive also
    needs that label to be the positive one."""
    return int(np.sum(y_true == y_pred)), *counts(y_true, y_pred, positive)[1:]


@mistake("confusion_counts", like=every_match_is_positive)
def matches_leave_no_negatives(y_true, y_pred, positive=1):
    return *every_match_is_positive(y_true, y_pred, positive)[:3], mixed_up_negatives(
        y_true, y_pred, positive
    )


@mistake("confusion_counts")
def first_prediction_only(y_true, y_pred, positive=1):
    """You compare every true label with the first prediction. Each row has its own."""
    return counts(y_true, np.full(len(y_pred), y_pred[0]), positive)


@mistake("confusion_counts", variants={"kept": [np.s_[:1], np.s_[-1:]]})
def one_row_only(y_true, y_pred, positive=1, *, kept):
    """Only one row is counted. Look for a `return` inside the loop, or counters that start afresh
    on each pass."""
    return counts(y_true[kept], y_pred[kept], positive)


@mistake("confusion_counts", variants={"kept": [np.s_[:-1], np.s_[1:]]})
def row_skipped(y_true, y_pred, positive=1, *, kept):
    """The first or the last row is never counted. Check where your loop starts and stops."""
    return counts(y_true[kept], y_pred[kept], positive)


@mistake("confusion_counts")
def shares_for_counts(y_true, y_pred, positive=1):
    """You return each cell's share of the rows. Return how many rows it holds."""
    return np.divide(counts(y_true, y_pred, positive), len(y_true))


@mistake("confusion_counts")
def wrong_default(y_true, y_pred, positive=0):
    """You are right when `positive` is given, but not when it is left out. It defaults to 1."""
    return counts(y_true, y_pred, positive)


@mistake("confusion_counts")
def zero_cannot_be_positive(y_true, y_pred, positive=1):
    """With `positive=0` you count 1 as positive. Python takes 0 for false in `if` and `or`, but it
    is a label like any other."""
    return counts(y_true, y_pred, positive or 1)


@mistake("confusion_counts")
def largest_label_positive(y_true, y_pred, positive=1):
    """You take the label that sorts last to be the positive one. `positive` says which it is."""
    return counts(y_true, y_pred, max([*y_true, *y_pred]))


@mistake("confusion_counts")
def missing_class(y_true, y_pred, positive=1):
    """Your counts are right, but the code fails when a class is missing from the true labels or
    the predictions. Its cells are then simply 0."""
    return (
        counts(y_true, y_pred, positive)
        if {positive, *y_pred} <= {*y_true}
        else math.nan * np.ones(4)
    )


@mistake("confusion_counts", like=missing_class)
def class_missing_from_both(y_true, y_pred, positive=1):
    return (
        counts(y_true, y_pred, positive)
        if positive in {*y_true, *y_pred}
        else math.nan * np.ones(4)
    )


@mistake("confusion_counts", like=missing_class)
def any_cell_empty(y_true, y_pred, positive=1):
    return [count or math.nan for count in counts(y_true, y_pred, positive)]


@mistake("confusion_counts")
def numeric_labels_only(y_true, y_pred, positive=1):
    """You are right for integer labels, but fail on strings. Compare the labels as they are,
    without turning them into numbers."""
    return counts(y_true.astype(int), y_pred.astype(int), positive)


# Each score as a numerator and a denominator, from the four counts.
FRACTIONS = {
    "precision": lambda tp, fp, fn, tn: (tp, tp + fp),
    "recall": lambda tp, fp, fn, tn: (tp, tp + fn),
    "f1_score": lambda tp, fp, fn, tn: (2 * tp, 2 * tp + fp + fn),
}


def ratio(top, bottom):
    return top / bottom if bottom else 0.0


def in_scores(like, formula, tasks=tuple(FRACTIONS), variants=None):
    """Declares one slip in several tasks. `formula` takes the task's name, then its arguments."""
    for task in tasks:

        def wrong(*args, task=task, **kwargs):
            return formula(task, *args, **kwargs)

        wrong.__name__ = f"{formula.__name__}_in_{task}"
        # Mistakes are found among the top-level names.
        globals()[wrong.__name__] = mistake(task, like=like, variants=variants)(wrong)


def counted_by(wrong_counts, tasks=tuple(FRACTIONS)):
    """The scores of someone who makes a counting mistake afresh in each of them."""

    def formula(task, *args, **kwargs):
        return ratio(*FRACTIONS[task](*wrong_counts(*args, **kwargs)))

    formula.__name__ = wrong_counts.implementation.__name__
    in_scores(wrong_counts, formula, tasks)


def score(task, *args):
    return getattr(reference, task)(*args)


for slip in (
    ignores_positive,
    one_against_zero,
    labels_as_truth_values,
    zero_is_the_negative,
    one_minus_positive,
    wrong_default,
    zero_cannot_be_positive,
    largest_label_positive,
    numeric_labels_only,
    every_match_is_positive,
):
    counted_by(slip)
counted_by(mixed_up_negatives_as_misses, ["recall", "f1_score"])
counted_by(mixed_up_negatives_as_alarms, ["precision", "f1_score"])


@mistake("precision")
def swapped_precision_recall(y_true, y_pred, positive=1):
    """You have precision and recall the wrong way round. Precision is out of the predicted
    positives, and recall out of the real ones. Check the denominator, the order of the counts, and
    the order in which you pass `y_true` and `y_pred`."""
    return reference.recall(y_true, y_pred, positive)


@mistake("recall", like=swapped_precision_recall)
def precision_for_recall(y_true, y_pred, positive=1):
    return reference.precision(y_true, y_pred, positive)


@mistake("precision")
def zero_denominator(y_true, y_pred, positive=1):
    """You are right until a denominator is 0. Then you divide by it, or return NaN, where the score
    is 0.0. Test that very denominator first: NumPy's 0 / 0 gives NaN, and raises no error."""
    tp, fp, _, _ = counts(y_true, y_pred, positive)
    return tp / (tp + fp)


def unguarded(task, y_true, y_pred, positive=1):
    top, bottom = FRACTIONS[task](*counts(y_true, y_pred, positive))
    return top / bottom


def undefined_as(task, y_true, y_pred, positive=1, *, value):
    top, bottom = FRACTIONS[task](*counts(y_true, y_pred, positive))
    return top / bottom if bottom else value


in_scores(zero_denominator, unguarded, ["recall", "f1_score"])


@mistake("precision", variants={"value": [1, None]})
def wrong_value_at_zero(y_true, y_pred, positive=1, *, value):
    """You are right until a denominator is 0. Your code gets through that case, but what it returns
    there is not 0.0, which is the score that this exercise asks for."""
    return undefined_as("precision", y_true, y_pred, positive, value=value)


def perfect_without_positives(task, y_true, y_pred, positive=1):
    occurs = positive in y_true or positive in y_pred
    return score(task, y_true, y_pred, positive) if occurs else 1.0


in_scores(wrong_value_at_zero, undefined_as, ["recall", "f1_score"], {"value": [1, None]})
in_scores(wrong_value_at_zero, perfect_without_positives, ["precision", "recall"])


@mistake("precision", like=zero_denominator)
def guards_the_real_positives(y_true, y_pred, positive=1):
    return unguarded("precision", y_true, y_pred, positive) if positive in y_true else 0.0


@mistake("recall", like=zero_denominator)
def guards_the_predicted_positives(y_true, y_pred, positive=1):
    return unguarded("recall", y_true, y_pred, positive) if positive in y_pred else 0.0


@mistake("f1_score", like=zero_denominator)
def both_scores_zero(y_true, y_pred, positive=1):
    return reference.f1_score(y_true, y_pred, positive) or math.nan


@mistake("f1_score", like=wrong_value_at_zero, variants={"value": [1, None]})
def both_scores_zero_give_a_value(y_true, y_pred, positive=1, *, value):
    return reference.f1_score(y_true, y_pred, positive) or value


@mistake("f1_score", like=zero_denominator)
def guards_each_score_only(y_true, y_pred, positive=1):
    both_occur = positive in y_true and positive in y_pred
    return both_scores_zero(y_true, y_pred, positive) if both_occur else 0.0


@mistake("f1_score", like=zero_denominator)
def guards_the_mean_only(y_true, y_pred, positive=1):
    both_occur = positive in y_true and positive in y_pred
    return reference.f1_score(y_true, y_pred, positive) if both_occur else math.nan


@mistake("precision")
def accuracy(y_true, y_pred, positive=1):
    """You return the accuracy: the share of all rows that are right. True negatives play no part in
    precision, recall or F1."""
    return np.mean(y_true == y_pred)


def accuracy_of_the_class(task, y_true, y_pred, positive=1):
    return np.mean((y_true == positive) == (y_pred == positive))


recall_as_accuracy = mistake("recall", like=accuracy)(accuracy.implementation)
in_scores(accuracy, accuracy_of_the_class)


@mistake("precision")
def out_of_all_rows(y_true, y_pred, positive=1):
    """You divide the true positives by the number of all rows. Precision is out of the predicted
    positives, and recall out of the real ones."""
    return counts(y_true, y_pred, positive)[0] / len(y_true)


recall_out_of_all_rows = mistake("recall", like=out_of_all_rows)(out_of_all_rows.implementation)


@mistake("precision")
def true_negatives_in_denominator(y_true, y_pred, positive=1):
    """Your denominator holds the true negatives, which play no part in this score. Check that you
    unpack the counts in the order `tp`, `fp`, `fn`, `tn`."""
    tp, _, _, tn = counts(y_true, y_pred, positive)
    return ratio(tp, tp + tn)


recall_with_true_negatives = mistake("recall", like=true_negatives_in_denominator)(
    true_negatives_in_denominator.implementation
)


@mistake("precision")
def scores_the_negatives(y_true, y_pred, positive=1):
    """You score the negative class: true negatives stand where true positives belong. The counts
    come in the order `tp`, `fp`, `fn`, `tn`."""
    _, fp, _, tn = counts(y_true, y_pred, positive)
    return ratio(tn, tn + fp)


def negatives_against_misses(task, y_true, y_pred, positive=1):
    _, _, fn, tn = counts(y_true, y_pred, positive)
    return ratio(tn, tn + fn)


specificity = mistake("recall", like=scores_the_negatives)(scores_the_negatives.implementation)
in_scores(scores_the_negatives, negatives_against_misses, ["precision", "recall"])


@mistake("f1_score", like=scores_the_negatives)
def f1_of_the_negatives(y_true, y_pred, positive=1):
    return reference.f1_score(y_true != positive, y_pred != positive)


@mistake("precision")
def share_of_errors(y_true, y_pred, positive=1):
    """You return the share that is wrong, which is 1 less the score. The true positives belong in
    the numerator."""
    tp, fp, _, _ = counts(y_true, y_pred, positive)
    return ratio(fp, tp + fp)


@mistake("recall", like=share_of_errors)
def share_missed(y_true, y_pred, positive=1):
    return share_of_errors(y_pred, y_true, positive)


@mistake("precision")
def missing_brackets(y_true, y_pred, positive=1):
    """You divide by the first term of the denominator and then add the second. Put brackets around
    the whole denominator."""
    tp, fp, _, _ = counts(y_true, y_pred, positive)
    return tp / tp + fp if tp + fp else 0.0


@mistake("recall", like=missing_brackets)
def recall_without_brackets(y_true, y_pred, positive=1):
    return missing_brackets(y_pred, y_true, positive)


@mistake("precision", like=missing_brackets)
def no_brackets_and_no_hits(y_true, y_pred, positive=1):
    tp, fp, _, _ = counts(y_true, y_pred, positive)
    return tp / tp + fp if tp else 0.0


@mistake("recall", like=missing_brackets)
def no_brackets_and_nothing_found(y_true, y_pred, positive=1):
    return no_brackets_and_no_hits(y_pred, y_true, positive)


@mistake("precision")
def zero_without_errors(y_true, y_pred, positive=1):
    """Your score is 0 when it should be a perfect 1, as when the guard looks at the count of errors
    alone. It is the whole denominator that must not be 0."""
    tp, fp, _, _ = counts(y_true, y_pred, positive)
    return tp / (tp + fp) if fp else 0.0


@mistake("recall", like=zero_without_errors)
def zero_without_misses(y_true, y_pred, positive=1):
    return zero_without_errors(y_pred, y_true, positive)


@mistake("precision")
def integer_division(y_true, y_pred, positive=1):
    """Your score is cut down to a whole number, as by `//` or `int`. It is a fraction."""
    return int(reference.precision(y_true, y_pred, positive))


@mistake("precision")
def percentage(y_true, y_pred, positive=1):
    """Your score is a percentage. Return a share from 0 to 1."""
    return 100 * reference.precision(y_true, y_pred, positive)


@mistake("precision", variants={"digits": [2, 3, 4]})
def rounded(y_true, y_pred, positive=1, *, digits):
    """Your score is rounded. Return every digit, and round only when you print."""
    return round(reference.precision(y_true, y_pred, positive), digits)


def whole(task, y_true, y_pred, positive=1):
    return int(score(task, y_true, y_pred, positive))


def percent(task, y_true, y_pred, positive=1):
    return 100 * score(task, y_true, y_pred, positive)


def to_digits(task, y_true, y_pred, positive=1, *, digits):
    return round(score(task, y_true, y_pred, positive), digits)


in_scores(integer_division, whole, ["recall", "f1_score"])
in_scores(percentage, percent, ["recall", "f1_score"])
in_scores(rounded, to_digits, ["recall", "f1_score"], {"digits": [2, 3, 4]})


@mistake("precision")
def smoothed_denominator(y_true, y_pred, positive=1):
    """You add 1 to the denominator. That avoids a division by 0, but changes every other score.
    Treat a denominator of 0 as a case of its own."""
    tp, fp, _, _ = counts(y_true, y_pred, positive)
    return tp / (tp + fp + 1)


@mistake("recall", like=smoothed_denominator)
def smoothed_recall(y_true, y_pred, positive=1):
    return smoothed_denominator(y_pred, y_true, positive)


def both(y_true, y_pred, positive):
    return reference.precision(y_true, y_pred, positive), reference.recall(y_true, y_pred, positive)


@mistake("f1_score")
def arithmetic_mean(y_true, y_pred, positive=1):
    """You take the ordinary mean of precision and recall. F1 is their harmonic mean, which one good
    score cannot lift."""
    return sum(both(y_true, y_pred, positive)) / 2


@mistake("f1_score")
def geometric_mean(y_true, y_pred, positive=1):
    """You take the geometric mean of precision and recall. F1 is their harmonic mean."""
    return math.sqrt(math.prod(both(y_true, y_pred, positive)))


@mistake("f1_score")
def missing_two(y_true, y_pred, positive=1):
    """Your F1 is half of what it should be. A perfect classifier must score 1: look for a lost
    factor of 2."""
    return reference.f1_score(y_true, y_pred, positive) / 2


@mistake("f1_score", variants={"factor": [1, 2]})
def true_positives_counted_once(y_true, y_pred, positive=1, *, factor):
    """Your denominator counts the true positives once. They are part of both precision and recall,
    so in F1 they count twice, above the line and below it."""
    tp, fp, fn, _ = counts(y_true, y_pred, positive)
    return ratio(factor * tp, tp + fp + fn)


@mistake("f1_score", like=missing_brackets)
def f1_without_brackets(y_true, y_pred, positive=1):
    p, r = both(y_true, y_pred, positive)
    return 2 * p * r / p + r if p + r else 0.0


@mistake("f1_score")
def denominator_at_least_one(y_true, y_pred, positive=1):
    """You raise the denominator to at least 1. That is harmless for counts, but precision and
    recall are fractions, and their sum may be smaller. Treat only 0 as a special case."""
    p, r = both(y_true, y_pred, positive)
    return 2 * p * r / max(p + r, 1)


@mistake("f1_score", variants={"factor": [1, 4]})
def upside_down(y_true, y_pred, positive=1, *, factor):
    """Your fraction is upside down. The product of precision and recall goes above the line, and
    their sum below it."""
    return factor * ratio(1, reference.f1_score(y_true, y_pred, positive))


@mistake("f1_score", variants={"used": ["precision", "recall"]})
def one_score_twice(y_true, y_pred, positive=1, *, used):
    """Your F1 always equals one of precision and recall, as it does if you use the same one twice.
    It needs both."""
    return score(used, y_true, y_pred, positive)


@mistake("f1_score")
def positive_passed_once(y_true, y_pred, positive=1):
    """Only one of precision and recall is for the label in `positive`; the other is for the label
    1. Pass `positive` on to both."""
    p, r = reference.precision(y_true, y_pred, positive), reference.recall(y_true, y_pred)
    return ratio(2 * p * r, p + r)


@mistake("f1_score", like=positive_passed_once)
def positive_passed_to_recall(y_true, y_pred, positive=1):
    return positive_passed_once(y_pred, y_true, positive)


@mistake("f1_score")
def averaged_over_classes(y_true, y_pred, positive=1):
    """You average the score over all the classes. Score only the class in `positive`."""
    return macro("f1_score", y_true, y_pred)


def macro(task, y_true, y_pred, positive=1):
    return np.mean([score(task, y_true, y_pred, label) for label in np.union1d(y_true, y_pred)])


in_scores(averaged_over_classes, macro, ["precision", "recall"])
