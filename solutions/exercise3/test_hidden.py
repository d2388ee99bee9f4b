import numpy as np

from grader import agree, points

from .probes import same_mix
from .test_public import expect_best_splits, table

# Five of each kind. Some look alike once they are cut short, rounded or stripped of their sign.
NAMES = [
    np.array([-2, -1, 0, 1, 2]),
    np.array([3, 7, 20, 1_000_000, 1_000_001]),
    np.array(["a", "A", "ab", "setosa", "setosa 2"]),
    np.array(["1", "01", "10", "1.0", "0"]),
]

# A mix of labels, and its copies on each side. Splitting gains exactly 0, but each of the usual
# ways to work that out gives about -1e-16 on some of these.
SAME_MIX = [("aabbc", 1, 4), ("abc", 5, 1), ("aaab", 1, 5), ("abcde", 5, 3), ("ab", 5, 4)]
SAME_MIX += [("aabbc", 3, 6), ("aaab", 5, 1), ("ab", 1, 4), ("aaabb", 1, 2), ("ab", 2, 3)]


def classes(random, count, n):
    """Shuffled labels from 0 to `count - 1`. Each occurs, and 0 more often than 1."""
    sure = [0, *range(count)]
    rest = random.randint(0, count, n - len(sure))
    return random.permutation([*sure, *np.where(rest == 1, 0, rest)])


def planted(random, values, cut, columns=1, at=0):
    """Column `at` holds the sorted `values`, and alone separates the first `cut` from the rest."""
    n = len(values)
    X = random.randint(0, 3, (n, columns)).astype(float)
    X[0] = X[-1]  # two rows of different classes that no other column can part
    X[:, at] = values
    order = random.permutation(n)
    return X[order], (np.arange(n) >= cut).astype(int)[order]


@points("entropy", 1)
def test_many_classes(student, reference, random):
    """Any number of classes
    Each class gives one term, however many there are and however rare it is."""
    sizes = [(2, 7), (3, 10), (5, 30), (12, 40), (40, 300)]
    cases = [classes(random, count, n) for count, n in sizes]
    cases += [random.permutation(9), random.permutation([1] + [0] * 1200)]
    agree(student.entropy, reference.entropy, cases)


@points("entropy", 0.5)
def test_label_types(student, reference, random):
    """Labels of any type
    Labels are only names. They may be negative, large, far apart, or strings."""
    agree(student.entropy, reference.entropy, [names[classes(random, 5, 16)] for names in NAMES])


@points("entropy", 0.5)
def test_pure_and_empty(student, reference, random):
    """One class, one label and no labels
    Labels that are not mixed at all have entropy 0, and so has an empty array."""
    cases = [np.full(random.randint(2, 9), label) for label in (0, 1, 4, "yes")]
    cases += [np.array([1]), np.empty(0, int), np.empty(0), np.empty(0, str), classes(random, 2, 9)]
    agree(student.entropy, reference.entropy, cases)


@points("information_gain", 1)
def test_many_groups(student, reference, random):
    """Groups of different sizes
    Every category makes one group, which counts in proportion to its size."""
    sizes = [(2, 2, 9), (2, 3, 12), (3, 2, 15), (4, 5, 30), (3, 14, 40), (3, 3, 300)]
    cases = [(random.randint(0, k, n), classes(random, groups, n)) for k, groups, n in sizes]
    agree(student.information_gain, reference.information_gain, cases)


@points("information_gain", 0.5)
def test_category_types(student, reference, random):
    """Labels and categories of any type
    Categories are only names. They need not be 0, 1, 2, nor of the same type as the labels."""
    features = [*NAMES[::-1], np.array([-0.5, 0.25, 0.5, 1.0, 1.5]), np.arange(5) % 2 == 0]
    cases = []
    for labels, feature in zip([*NAMES, *NAMES], features, strict=False):
        groups = classes(random, 5, 20)
        cases.append((labels[(groups + (np.arange(20) % 4 == 0)) % 5], feature[groups]))
    agree(student.information_gain, reference.information_gain, cases)


@points("information_gain", 0.5)
def test_all_or_nothing(student, reference, random):
    """Features that tell everything, nothing or very little
    One category alone gains nothing. Pure groups, even of one row, gain all the entropy."""
    labels = classes(random, 3, 14)
    cases = [(labels, f) for f in (labels + 1, np.full(14, 2), random.permutation(14))]
    cases += [(np.full(14, 1), labels), (np.array([1]), np.array([0]))]
    cases += [(np.arange(8) % 2, np.arange(8) // 4), (np.arange(81) % 2, np.arange(81) < 40)]
    agree(student.information_gain, reference.information_gain, cases)


@points("best_split", 1)
def test_several_columns(student, reference, random):
    """Several columns and classes
    Compare every split of every column, and report the winner's own gain. A small lead counts."""
    cases = [(random.randn(n, d).round(1), classes(random, 3, n)) for n, d in [(7, 2), (12, 3)]]
    cases += [planted(random, np.arange(4.0), 2, d, at) for d, at in [(3, 0), (3, 1), (7, 6)]]
    cases.append(planted(random, np.arange(3.0), 1, columns=6, at=4))
    # The middle column wins narrowly: by 1 bit to 0.991, and then by 0.00223 to 0.00216.
    rows = np.arange(18)
    cases.append((table(rows < 8, rows < 9, rows < 8), np.digitize(rows, [8, 9])))
    close, best = (rows > 0) & (rows < 16), (rows > 2) & (rows < 11)
    cases.append((table(close, best, close), (rows < 5).astype(int)))
    expect_best_splits(student, reference, cases)


@points("best_split", 0.5)
def test_every_gap(student, reference, random):
    """The best threshold can lie in any gap
    Values may be many, negative, tiny, large or unevenly spread, and a side may hold one row."""
    steps = np.cumsum(random.randint(1, 4, 6))
    cases = [
        planted(random, steps - 30.0, 1),
        planted(random, steps * 1e-5, 5),
        # No threshold of five decimals or fewer lies in this gap.
        planted(random, [1.1e-5, 1.9e-5], 1),
        planted(random, steps / 2 + 1000, 2),
        # Trying only every second, third, ... value misses these cuts.
        planted(random, [-900, *np.arange(1, 71) / 100, 7000], random.choice([20, 62, 68])),
        (table([-1, 0, 1]), np.array([0, 0, 1])),
        (table([-1, 1]), np.array([0, 1])),  # here and above, the threshold may be exactly 0
    ]
    expect_best_splits(student, reference, cases)


@points("best_split", 0.5)
def test_repeats_and_names(student, reference, random):
    """Repeated values, and labels of any type
    Rows with equal values always go to the same side, whatever their labels."""
    cases = [(random.randint(0, 4, (14, 2)) / 2, names[classes(random, 5, 14)]) for names in NAMES]
    low, middle, high = np.sort(random.choice(20, 3, replace=False)) / 4
    X = table([low, middle, middle, middle, middle, high])
    cases += [(X, np.array(y)) for y in ([0, 0, 0, 1, 1, 1], [0, 1, 1, 0, 0, 1])]
    cases.append((np.tile(X, 2), classes(random, 2, 6)))
    expect_best_splits(student, reference, cases)


@points("best_split", 0.5)
def test_zero_gain_or_no_split(student, reference, random):
    """Little gain, no gain and no split
    A split that gains 0 is still a split, if it has two sides, even when rounding takes its gain
    just below 0. Constant columns offer none."""
    a, b = random.randint(1, 30, 2) / 10
    flat, xor, rows = [a] * 4, np.array([0, 1, 1, 0]), np.arange(81)
    cases = [
        (table([a, a, -b, -b], [b, -a, b, -a]), xor),
        (table(flat, [b, b, -a, -a], flat), xor),
        (table([a] * 3 + [a + b] * 3), np.arange(6) % 3),
        (table(flat, random.permutation(4)), np.full(4, 2)),
        (table(rows < 2, rows < 40, rows < 2), rows % 2),
        (table([a, -b]), np.array([0, 1])),
        (table(flat, [a + b] * 4), xor),
        (table([0.1] * 7), classes(random, 2, 7)),
        (table([a], [-b]), np.array([1])),
        *(same_mix(*case) for case in SAME_MIX),
    ]
    expect_best_splits(student, reference, cases)
