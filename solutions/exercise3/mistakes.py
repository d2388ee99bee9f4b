import math

import numpy as np

from grader import mistake

from . import reference
from .reference import entropy


def counts_of(labels):
    return np.unique(labels, return_counts=True)[1]


def shares_of(labels):
    return counts_of(labels) / len(labels)


def terms(shares):
    return [-p * math.log2(p) for p in shares if p > 0]


def gini(labels):
    return float(np.sum(shares_of(labels) * (1 - shares_of(labels))))


def share(labels, label):
    return labels.tolist().count(label) / max(len(labels), 1)


@mistake("entropy")
def natural_log(labels):
    """Your entropy is in nats: it uses the natural logarithm. Bits need base 2."""
    return entropy(labels) * np.log(2)


@mistake("entropy")
def base_ten(labels):
    """Your entropy uses the logarithm in base 10. Bits need base 2."""
    return entropy(labels) * np.log10(2)


@mistake("entropy")
def missing_minus(labels):
    """Your entropy has the wrong sign. The logarithm of a share is never positive, so the sum
    needs a minus in front, once."""
    return -entropy(labels)


@mistake("entropy")
def counts_for_shares(labels):
    """You use each class's count where the formula has its share. Shares lie between 0 and 1,
    and sum to 1."""
    return sum(terms(counts_of(labels)))


@mistake("entropy", like=counts_for_shares)
def counts_outside_the_log(labels):
    return entropy(labels) * len(labels)


@mistake("entropy", like=counts_for_shares)
def counts_inside_the_log(labels):
    return sum(terms(counts_of(labels))) / max(len(labels), 1)


@mistake("entropy")
def divides_by_classes(labels):
    """You divide each count by the number of classes. A class's share is out of all the labels."""
    return sum(terms(counts_of(labels) / len(counts_of(labels))))


@mistake("entropy")
def unweighted_surprise(labels):
    """Every class's logarithm counts the same in your sum. Entropy is the average surprise over
    the labels, so each logarithm is weighted by its class's share."""
    return -np.log2(shares_of(labels)).sum()


@mistake("entropy", like=unweighted_surprise)
def mean_surprise(labels):
    return unweighted_surprise(labels) / max(len(set(labels)), 1)


@mistake("entropy")
def mean_of_terms(labels):
    """You average the classes' terms. The shares already do the averaging, so add the terms up."""
    return entropy(labels) / max(len(set(labels)), 1)


@mistake("entropy")
def term_per_label(labels):
    """You add a class's term once for every label in it. The sum has one term for each distinct
    class."""
    return sum(terms(share(labels, label) for label in labels.tolist()))


@mistake("entropy", variants={"kept": [np.s_[:1], np.s_[-1:]]})
def one_term_only(labels, kept):
    """Only one class's term reaches your result. Look for a `return` inside the loop, or a total
    that is overwritten instead of added to."""
    return sum(terms(shares_of(labels))[kept])


@mistake("entropy")
def two_classes_only(labels):
    """Your entropy is right for the labels 0 and 1, but not for three classes or more. Find the
    classes in the labels themselves, and give each its own term."""
    return sum(terms([share(labels, 0), share(labels, 1)]))


@mistake("entropy", like=two_classes_only, variants={"label": [0, 1]})
def one_label_against_the_rest(labels, label):
    return sum(terms([share(labels, label), 1 - share(labels, label)]))


@mistake("entropy", like=two_classes_only, variants={"end": [0, -1]})
def end_label_against_the_rest(labels, end):
    return entropy(labels == labels[end]) if len(labels) else 0.0


@mistake("entropy", like=two_classes_only)
def first_two_classes(labels):
    return sum(terms(shares_of(labels)[:2]))


@mistake("entropy", like=two_classes_only)
def mean_as_share(labels):
    p = np.mean(labels) if len(labels) else 0
    return 0.0 if p in (0, 1) else -p * np.log2(p) - (1 - p) * np.log2(1 - p)


@mistake("entropy", like=two_classes_only)
def mean_as_share_guarded(labels):
    p = np.mean(labels) if len(labels) else 0
    return sum(terms([p, 1 - p])) if 0 < p < 1 else 0.0


@mistake("entropy", like=two_classes_only)
def mean_as_share_filtered(labels):
    return sum(terms([np.mean(labels), 1 - np.mean(labels)])) if len(labels) else 0.0


@mistake("entropy", variants={"kept": [np.s_[:1], np.s_[-1:]]})
def one_share_for_all(labels, kept):
    """You use one class's share in every term. Each class has its own count."""
    return sum(terms(shares_of(labels)[kept])) * len(set(labels))


@mistake("entropy", like=one_share_for_all)
def first_share_twice(labels):
    return 2 * sum(terms(shares_of(labels)[:1]))


@mistake("entropy", like=one_share_for_all, variants={"label": [0, 1]})
def share_of_one_label_twice(labels, label):
    return 2 * sum(terms([share(labels, label)]))


@mistake("entropy")
def equal_shares(labels):
    """Your result depends only on the number of classes, as if all were equally common. Count how
    often each occurs, before duplicates are dropped."""
    return entropy(np.unique(labels))


@mistake("entropy")
def normalised_entropy(labels):
    """Your entropy is scaled so that it never passes 1, as with a logarithm whose base is the
    number of classes. In bits, four equal classes have entropy 2."""
    return entropy(labels) / math.log2(max(len(set(labels)), 2))


@mistake("entropy")
def gini_impurity(labels):
    """You measure Gini impurity. Trees use that too, but this exercise asks for entropy, which is
    built on the logarithm of each share."""
    return gini(labels)


@mistake("entropy")
def labels_as_numbers(labels):
    """You compute with the labels' own values, as if they were counts or probabilities. Labels are
    only names: first count how often each occurs."""
    return sum(terms(labels / labels.sum())) if len(labels) else 0.0


@mistake("entropy", like=labels_as_numbers)
def labels_as_shares(labels):
    return sum(terms(labels))


@mistake("entropy")
def labels_as_indices(labels):
    """Your entropy is right for the labels 0, 1, 2, ..., but not for all others. Labels may be
    negative, far apart or strings, so they cannot serve as positions, as in `np.bincount`."""
    return sum(terms(np.bincount(labels) / len(labels))) if len(labels) else 0.0


@mistake("entropy", like=labels_as_indices)
def labels_counted_from_zero(labels):
    return sum(terms(share(labels, label) for label in range(len(set(labels)))))


@mistake("entropy", like=labels_as_indices)
def labels_counted_to_largest(labels):
    return sum(terms(share(labels, label) for label in range(max(labels, default=0) + 1)))


@mistake("entropy")
def numeric_labels_only(labels):
    """Your entropy is right for integer labels, but fails on strings. Count the labels as they
    are, without turning them into numbers."""
    return entropy(labels.astype(int))


@mistake("entropy")
def log_of_zero(labels):
    """Your entropy fails when a class is absent, as it does if you take the logarithm of a share
    of 0. Only the classes that occur belong in the sum."""
    shares = np.bincount(labels) / len(labels) if len(labels) else np.ones(1)
    return -np.sum(shares * np.log2(shares))


@mistake("entropy", like=log_of_zero)
def log_of_zero_when_pure(labels):
    return math.nan if len(set(labels)) == 1 else entropy(labels)


@mistake("entropy", like=log_of_zero)
def log_of_zero_for_counting_numbers(labels):
    is_countable = labels.dtype.kind == "i" and labels.min(initial=0) >= 0
    return log_of_zero(labels) if is_countable else entropy(labels)


@mistake("entropy")
def capped_at_one(labels):
    """Your entropy is cut off at 1. That is the most for two classes only: four equal classes have
    2 bits."""
    return min(entropy(labels), 1.0)


@mistake("entropy", variants={"if_empty": [math.nan, None, 1.0]})
def empty_labels(labels, if_empty):
    """Your entropy is right, except for an empty array. With no labels it is 0."""
    return entropy(labels) if len(labels) else if_empty


@mistake("entropy", variants={"digits": [2, 3, 4]})
def rounded(labels, digits):
    """Your result is rounded. Return every digit, and round only when you print."""
    return round(entropy(labels), digits)


def groups_of(labels, feature, values=None):
    return [labels[feature == v] for v in (np.unique(feature) if values is None else values)]


def gain_from(labels, groups, impurity=entropy):
    return impurity(labels) - sum(len(g) / len(labels) * impurity(g) for g in groups)


@mistake("information_gain")
def unweighted_children(labels, feature):
    """Your groups count the same, whatever their size. Weight each group's entropy by its share of
    the rows."""
    return entropy(labels) - np.mean([entropy(g) for g in groups_of(labels, feature)])


@mistake("information_gain", like=unweighted_children)
def summed_children(labels, feature):
    return entropy(labels) - sum(entropy(g) for g in groups_of(labels, feature))


@mistake("information_gain")
def weights_not_shares(labels, feature):
    """The weights of your groups do not sum to 1. Each is the group's size as a share of all the
    rows."""
    return entropy(labels) - len(labels) * remaining_entropy(labels, feature)


@mistake("information_gain", like=weights_not_shares)
def sizes_over_categories(labels, feature):
    return entropy(labels) - len(labels) / len(set(feature)) * remaining_entropy(labels, feature)


@mistake("information_gain", like=weights_not_shares)
def weighted_and_averaged(labels, feature):
    return entropy(labels) - remaining_entropy(labels, feature) / len(set(feature))


@mistake("information_gain")
def remaining_entropy(labels, feature):
    """You return the entropy that is left after the split. The gain is how far the entropy has
    fallen from that of all the labels."""
    return entropy(labels) - reference.information_gain(labels, feature)


@mistake("information_gain")
def reversed_gain(labels, feature):
    """Your gain has the wrong sign. It is the entropy before the split less the entropy after,
    and is never negative."""
    return -reference.information_gain(labels, feature)


@mistake("information_gain")
def children_added(labels, feature):
    """You add the groups' entropy to that of all the labels. It must be taken away: look for a
    minus that is missing, or applied twice."""
    return entropy(labels) + remaining_entropy(labels, feature)


@mistake("information_gain", variants={"kept": [np.s_[:1], np.s_[-1:]]})
def one_group_only(labels, feature, kept):
    """Only one group's entropy is subtracted. Look for a total that is overwritten or updated
    after the loop, or a `return` inside the loop."""
    return gain_from(labels, groups_of(labels, feature)[kept])


@mistake("information_gain")
def two_categories_only(labels, feature):
    """Your gain is right for a feature of 0s and 1s, but not for three categories or more. Each
    distinct category makes a group of its own."""
    return reference.information_gain(labels, feature == feature[0])


@mistake("information_gain", like=two_categories_only)
def categories_zero_and_one(labels, feature):
    return gain_from(labels, groups_of(labels, feature, [0, 1]))


@mistake("information_gain", like=two_categories_only)
def first_two_categories(labels, feature):
    return gain_from(labels, groups_of(labels, feature)[:2])


@mistake("information_gain", like=two_categories_only, variants={"category": [0, 1]})
def one_category_or_not(labels, feature, category):
    return reference.information_gain(labels, feature == category)


@mistake("information_gain", like=two_categories_only)
def category_as_truth(labels, feature):
    return reference.information_gain(labels, feature.astype(bool))


@mistake("information_gain")
def categories_as_numbers(labels, feature):
    """Your gain is right for the categories 0, 1, 2, ..., but not for all others. Categories are
    only names: take them from the feature as they are."""
    return gain_from(labels, groups_of(labels, feature, range(len(set(feature)))))


@mistake("information_gain", like=categories_as_numbers)
def categories_to_largest(labels, feature):
    return gain_from(labels, groups_of(labels, feature, range(int(max(feature)) + 1)))


@mistake("information_gain", like=categories_as_numbers)
def categories_as_integers(labels, feature):
    return reference.information_gain(labels, feature.astype(int))


@mistake("information_gain")
def group_per_row(labels, feature):
    """You subtract a group's term once for every row in it. Visit each distinct category once."""
    return gain_from(labels, groups_of(labels, feature, feature))


@mistake("information_gain")
def category_zero_skipped(labels, feature):
    """The group of category 0 is left out. Python takes 0 for false, and a range may start after
    it, but it is a category like any other."""
    return gain_from(labels, groups_of(labels, feature, filter(None, np.unique(feature))))


@mistake("information_gain")
def groups_lose_repeats(labels, feature):
    """Each of your groups holds a label only once, as a set does. Entropy depends on how often each
    label occurs, so keep the repeats."""
    return gain_from(labels, [np.unique(group) for group in groups_of(labels, feature)])


@mistake("information_gain")
def groups_are_runs(labels, feature):
    """A new group starts wherever the category changes, as with `itertools.groupby` on unsorted
    rows. All the rows of a category form one group, wherever they lie."""
    return gain_from(labels, np.split(labels, np.flatnonzero(feature[1:] != feature[:-1]) + 1))


@mistake("information_gain")
def groups_always_pure(labels, feature):
    """Your gain is always the whole entropy of the labels, as if every group were pure. The
    feature chooses a group's rows, and the entropy is that of their labels."""
    return entropy(labels)


@mistake("information_gain")
def entropy_of_feature(labels, feature):
    """You start from the entropy of the feature. Every entropy in the gain is one of labels: the
    feature only chooses the groups."""
    return entropy(feature) - remaining_entropy(labels, feature)


@mistake("information_gain")
def subtracts_feature_entropy(labels, feature):
    """You subtract the entropy of the feature itself. Subtract the entropy of the labels within
    each of its groups."""
    return entropy(labels) - entropy(feature)


@mistake("information_gain")
def gain_ratio(labels, feature):
    """You divide the gain by the feature's own entropy. That is C4.5's gain ratio; this task asks
    for the plain gain."""
    return reference.information_gain(labels, feature) / (entropy(feature) or 1)


@mistake("information_gain", like=natural_log)
def gain_in_nats(labels, feature):
    return reference.information_gain(labels, feature) * np.log(2)


@mistake("information_gain", like=gini_impurity)
def gini_gain(labels, feature):
    return gain_from(labels, groups_of(labels, feature), gini)


@mistake("information_gain", like=rounded, variants={"digits": [3, 4]})
def gain_rounded(labels, feature, digits):
    return round(reference.information_gain(labels, feature), digits)


def gaps(values):
    return np.unique(values)[:-1]


def midpoints(values):
    return (values[:-1] + values[1:]) / 2


def splits(X, y, thresholds=gaps, gain=reference.information_gain, goes_left=np.less_equal):
    """Every candidate `(column, threshold, gain)` that has a row on each side."""
    return [
        (column, float(threshold), gain(y, left))
        for column, values in enumerate(X.T)
        for threshold in thresholds(values)
        if 0 < (left := goes_left(values, threshold)).sum() < len(y)
    ]


def best(candidates):
    return max(candidates, key=lambda split: split[2], default=None)


def last_best(candidates):
    return best(candidates[::-1])


# For a search whose candidates tie on the probes.
EITHER_TIE = {"pick": [best, last_best]}


def reporting(X, y, change):
    split = reference.best_split(X, y)
    return split and change(*split)


@mistake("best_split")
def zero_gain_dropped(X, y):
    """You find no proper split when the best gain is 0, as happens if a split must beat a starting
    gain of 0. A split that gains nothing is still the answer, if both sides hold a row."""
    return best([split for split in splits(X, y) if split[2] > 1e-12])


@mistake("best_split", like=zero_gain_dropped)
def zero_gain_placeholder(X, y):
    return zero_gain_dropped(X, y) or (None, None, 0.0)


@mistake("best_split")
def gain_rounds_below_zero(X, y):
    """You find a split for some data whose best gain is 0, but not for all. Rounding can turn that
    0 into -1e-16, which loses to a starting gain of 0. Keep the first split, whatever it gains."""
    return best([split for split in splits(X, y) if split[2] >= 0])


@mistake("best_split")
def pure_labels_not_split(X, y):
    """You find no proper split when all the labels are the same. A tree would stop there, but this
    task gives None only when every column is constant."""
    return reference.best_split(X, y) if len(set(y)) > 1 else None


@mistake("best_split", variants=EITHER_TIE)
def empty_side(X, y, pick):
    """You allow a split with every row on one side. It gains 0, so it can win when no split gains
    more. A column's largest value is no threshold, and a constant column has none at all."""
    return pick(with_empty_sides(X, y))


def with_empty_sides(X, y):
    return [
        (column, threshold, reference.information_gain(y, values <= threshold))
        for column, values in enumerate(X.T)
        for threshold in np.unique(values)
    ]


@mistake("best_split")
def constant_not_none(X, y):
    """Your splits are right, but when every column is constant the result must be a plain None."""
    return reference.best_split(X, y) or (None, None, -1.0)


@mistake("best_split")
def constant_column_stops(X, y):
    """You find no split once one column is constant. Pass over that column and try the others."""
    return reference.best_split(X, y) if np.ptp(X, axis=0).all() else None


@mistake("best_split", variants=EITHER_TIE)
def strict_threshold(X, y, pick):
    """Your gain is right, but your threshold is one value too high, as if the left side were the
    rows below it. Rows equal to the threshold go left too."""
    return pick(splits(X, y, np.unique, goes_left=np.less))


def strictly_below(X, y):
    return [
        (column, threshold, reference.information_gain(y, values < threshold))
        for column, values in enumerate(X.T)
        for threshold in np.unique(values)
    ]


@mistake("best_split", like=strict_threshold, variants=EITHER_TIE)
def strict_threshold_at_every_value(X, y, pick):
    return pick(strictly_below(X, y))


def between_all_rows(X, y):
    ranks = X.argsort(axis=0, kind="stable").argsort(axis=0)
    return [
        (column, midpoints(np.sort(X[:, column]))[int(rank)], gain)
        for column, rank, gain in splits(ranks, y)
    ]


def strict_on_both_sides(X, y):
    return [
        (column, cut, gain_from(y, [y[values < cut], y[values > cut]]))
        for column, values in enumerate(X.T)
        for cut in midpoints(np.sort(values))
    ]


@mistake(
    "best_split",
    variants={
        "search": [between_all_rows, strict_on_both_sides],
        "tries_constant": [False, True],
        "pick": [best, last_best],
    },
)
def splits_equal_values(X, y, search, tries_constant, pick):
    """You are right on distinct values, but not when a value repeats. Rows with equal values must
    all go to one side: none may be parted from the others, or left out of both sides."""
    return pick([split for split in search(X, y) if tries_constant or np.ptp(X[:, split[0]])])


@mistake("best_split")
def whole_numbers_only(X, y):
    """You are right on whole numbers, but not on fractions. Look for values or thresholds that are
    cut down to integers."""
    return reference.best_split(np.trunc(X), y)


@mistake("best_split", variants={"middle": [np.mean, np.median], **EITHER_TIE})
def one_threshold(X, y, middle, pick):
    """You try only the middle of each column: its mean or its median. The best threshold can lie
    in any gap between two values."""
    return pick(splits(X, y, lambda values: [middle(values)]))


@mistake("best_split")
def threshold_grid(X, y):
    """You miss the best split when values are unevenly spread, as a grid of thresholds does. Take
    the thresholds from the column's own values."""
    return best(splits(X, y, lambda values: np.linspace(values.min(), values.max(), 20)))


@mistake("best_split", variants={"kept": [np.s_[:-1], np.s_[1:]]})
def end_gap_skipped(X, y, kept):
    """You miss the best split when it leaves one row on a side. Try every gap between a column's
    values, the first and the last included."""
    return best(splits(X, y, lambda values: gaps(values)[kept]))


@mistake("best_split", like=end_gap_skipped, variants={"fewest": [(2, 2), (1, 2), (2, 1)]})
def row_never_alone(X, y, fewest):
    left, right = fewest
    return best(s for s in splits(X, y) if left <= np.sum(X[:, s[0]] <= s[1]) <= len(y) - right)


@mistake("best_split")
def unsorted_midpoints(X, y):
    """Your thresholds lie between neighbouring rows, in the order given. Sort a column's values
    first, or some gaps are never tried."""
    return best(splits(X, y, midpoints))


@mistake("best_split", variants=EITHER_TIE)
def labels_not_sorted(X, y, pick):
    """You sort each column but leave the labels in their old order, so rows get other rows'
    labels."""
    return pick(splits(np.sort(X, axis=0), y))


@mistake("best_split", variants=EITHER_TIE)
def equality_split(X, y, pick):
    """You split the rows that equal a value from all the rest. A threshold sends left every row
    at or below it."""
    return pick(splits(X, y, np.unique, goes_left=np.equal))


@mistake("best_split")
def first_column_only(X, y):
    """You search only the first column. Look for a fixed index, or a `return` inside the loop over
    the columns."""
    return reference.best_split(X[:, :1], y)


@mistake("best_split")
def first_column_skipped(X, y):
    """You never search the first column. Columns are numbered from 0."""
    return best(split for split in splits(X, y) if split[0])


@mistake("best_split")
def last_column_only(X, y):
    """Your split always comes from the last column. The best so far must be kept from one column
    to the next, not started afresh."""
    return best(split for split in splits(X, y) if split[0] == X.shape[1] - 1)


@mistake("best_split", variants={"stop": [2, 4, -1]})
def later_columns_skipped(X, y, stop):
    """You miss the best split when it lies in the last of several columns. Search as many columns
    as `X` has."""
    return reference.best_split(X[:, :stop], y)


@mistake("best_split")
def lowest_gain(X, y):
    """You return the split with the lowest gain. The best split leaves the least entropy, and so
    has the highest gain."""
    return min(splits(X, y), key=lambda split: split[2], default=None)


@mistake("best_split")
def best_not_kept(X, y):
    """You return the last split that you try. Keep the best gain so far, and replace the split
    only when a new one beats it."""
    return (splits(X, y) or [None])[-1]


@mistake("best_split")
def first_split_returned(X, y):
    """You return the first split that you try. Compare them all before you return."""
    return (splits(X, y) or [None])[0]


@mistake("best_split")
def last_gain_reported(X, y):
    """Your split is right, but the gain that comes with it is that of the last split you tried."""
    return reporting(X, y, lambda column, cut, gain: (column, cut, splits(X, y)[-1][2]))


@mistake("best_split", variants={"before": [np.less, np.less_equal]})
def position_for_threshold(X, y, before):
    """You return the threshold's position among the sorted values. Return a value that the column
    can be compared with."""
    return reporting(X, y, lambda c, cut, gain: (c, int(before(gaps(X[:, c]), cut).sum()), gain))


@mistake("best_split", variants={"order": [(1, 0, 2), (2, 0, 1), (0, 2, 1)]})
def result_order(X, y, order):
    """The three values are right, but their order is not. It is column, threshold, gain."""
    return reporting(X, y, lambda *split: tuple(split[place] for place in order))


@mistake("best_split")
def column_not_integer(X, y):
    """Your column is a float, so it cannot be used as an index. An array turns all three values
    into floats; a tuple keeps each as it is."""
    return reporting(X, y, lambda *split: np.array(split))


@mistake("best_split", like=remaining_entropy)
def reports_remaining_entropy(X, y):
    return reporting(X, y, lambda column, cut, gain: (column, cut, entropy(y) - gain))


@mistake("best_split", like=reversed_gain)
def reports_negative_gain(X, y):
    return reporting(X, y, lambda column, cut, gain: (column, cut, -gain))


@mistake("best_split", like=rounded, variants={"digits": [3, 4]})
def reports_rounded_gain(X, y, digits):
    return reporting(X, y, lambda column, cut, gain: (column, cut, round(gain, digits)))


GAIN_SLIPS = [gain_in_nats, gini_gain, unweighted_children, summed_children]


@mistake("best_split", like="gain", variants={"gain": GAIN_SLIPS})
def own_gain(X, y, gain):
    return best(splits(X, y, gain=gain))


@mistake("best_split", variants=EITHER_TIE)
def column_as_categories(X, y, pick):
    """Your gain treats every distinct value of the column as a group. A threshold makes just two
    groups, left and right."""
    return pick([(c, cut, reference.information_gain(y, X[:, c])) for c, cut, _ in splits(X, y)])
