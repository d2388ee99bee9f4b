import numpy as np

from grader import agree, as_number, as_parts, points, require

from .oracle import TIE
from .test_public import (
    ALPHA_TOLERANCE,
    expect_alpha,
    expect_best_stumps,
    expect_signs,
    predictions,
    rounds_of,
    signs,
    table,
    weights,
)


def labels(random, n):
    return random.permutation([1, -1, *random.choice([1, -1], n - 2)])


def planted(random, values, cut, polarity, columns=1, at=0):
    """Column `at` holds the sorted `values`, and alone separates the first `cut` from the rest."""
    n = len(values)
    X = random.randint(0, 3, (n, columns)).astype(float)
    X[0] = X[-1]  # two rows of different classes that no other column can part
    X[:, at] = values
    order = random.permutation(n)
    return X[order], np.where(order >= cut, polarity, -polarity), weights(random, n)


def noisy(random, n, columns):
    """Data that no stump fits: in every column, a +1 lies between two -1s."""
    X = random.randn(n, columns).round(1)
    X[:3] = np.add.outer([-0.5, 0, 0.5], X[0]).round(1)
    return X * 10.0 ** np.arange(columns), np.array([-1, 1, -1, *labels(random, n - 3)])


def expect_boosted(model, reference, X, y, n_rounds):
    """Replays the fit from the model's own stumps and alphas, and returns them."""
    stumps, alphas = rounds_of(model, X, n_rounds)
    wrong_rows = reference.two_sided(X) != y
    w, error, lowest = np.full(len(y), 1 / len(y)), 1, 0
    for number, (stump, alpha) in enumerate(zip(stumps, alphas, strict=True), 1):
        y_pred = predictions(X, stump)
        error, lowest = float(w @ (y_pred != y)), (wrong_rows @ w).min()
        message = f"Round {number} chose a stump with error {error:.4g}; {lowest:.4g} is possible."
        require(error <= lowest + TIE, message, actual=stumps)
        right = 0.5 * np.log((1 - error) / error) if error >= 0.001 else None
        expect_alpha(alpha, right, f"the alpha of round {number}", alphas)
        if error:
            w = w * np.exp(-alpha * y * y_pred)
            w /= w.sum()
    is_useless = max(lowest, (wrong_rows @ w).min()) >= 0.5 - TIE  # the last stump, or the next
    may_stop = len(stumps) == n_rounds or not error or is_useless
    require(may_stop, f"The fit kept only {len(stumps)} stumps of {n_rounds}.", actual=stumps)
    return stumps, alphas


def expect_vote(model, rounds, X):
    votes = sum((a * predictions(X, s) for s, a in zip(*rounds, strict=True)), np.zeros(len(X)))
    expect_signs(model.predict(X), votes)


def between(random, X, n):
    """New rows in and around the data. Their digits keep them off every threshold."""
    return X.mean(axis=0) + random.uniform(-0.7, 0.7, (n, X.shape[1])) * np.ptp(X, axis=0)


def expect_fit_and_vote(model, reference, random, X, y, n_rounds):
    model.fit(X, y)
    rounds = expect_boosted(model, reference, X, y, n_rounds)
    expect_vote(model, rounds, np.vstack([between(random, X, 20), X]))
    return rounds


@points("fit_stump", 1)
def test_weighted_columns(student, reference, random):
    """Several columns, with unequal weights
    Compare both polarities of every threshold in every column, by the weight of the wrong rows."""
    sizes = [(6, 2), (10, 3), (14, 2), (20, 2)]
    cases = [(*noisy(random, n, d), weights(random, n)) for n, d in sizes]
    for columns, at, polarity in [(3, 0, 1), (3, 1, -1), (7, 6, 1)]:
        cases.append(planted(random, np.arange(6.0) + 10, 2, polarity, columns, at))
    heavy_first = np.array([0.46, 0.09, 0.09, 0.09, 0.09, 0.09, 0.09])
    cases += [(table(range(7)), sign * signs("+---+++"), heavy_first) for sign in (1, -1)]
    # The purest split, by Gini or by entropy, is not the one with the lowest error.
    cases.append((table(range(4)), signs("-+-+"), np.array([0.25, 0.15, 0.2, 0.4])))
    # Three light rows outweigh a heavy one, but not if the weights are squared.
    cases.append((table(range(6)), signs("-+++-+"), np.array([0.25, 0.1, 0.1, 0.1, 0.2, 0.25])))
    expect_best_stumps(student, reference, cases)


@points("fit_stump", 0.5)
def test_every_gap(student, reference, random):
    """The best threshold can lie in any gap
    Values may be many, negative, tiny, large or unevenly spread, and a side may hold one row."""
    steps = np.cumsum(random.randint(1, 4, 6))
    cases = [
        planted(random, values, cut, polarity)
        for values, cut in [(steps - 30.0, 1), (steps * 1e-5, 5), (steps / 2 + 1000, 3)]
        for polarity in (1, -1)
    ]
    # No threshold of five decimals or fewer lies in the middle gap.
    cases.append(planted(random, [2e-6, 1.1e-5, 1.9e-5, 3e-5], 2, 1))
    # Trying only every second, third, ... value misses these cuts.
    crowded = [-900, *np.arange(1, 71) / 100, 7000]
    cases.append(planted(random, crowded, random.choice([20, 62, 68]), -1))
    # The threshold may be exactly 0, as a value or as a midpoint.
    cases += [(table(x), signs("-+"), np.full(2, 0.5)) for x in ([0, 1], [-1, 1])]
    expect_best_stumps(student, reference, cases)


@points("fit_stump", 0.5)
def test_repeats_and_close_calls(student, reference, random):
    """Repeated values, constant columns and close calls
    Equal values go to the same side. A best stump exists even when none is any good."""
    flat, even = [random.randint(1, 9)] * 4, np.full(4, 0.25)
    cases = [
        (table([1, 1, 2, 2], [1, 2, 1, 2]), signs("-++-"), even),
        (table(flat, [1, 2, 3, 4], flat), signs("++--"), even),
        (table([1, 2, 3, 4]), signs("++++"), weights(random, 4)),
        (table([2, 1]), signs("-+"), np.array([0.5, 0.5])),
        (table([1, 2, 3, 4]), signs("-+-+"), np.array([0.5, 0, 0.25, 0.25])),
    ]
    for w in ([0.4, 0.10002, 0.09998, 0.4], [0.4, 0.09998, 0.10002, 0.4]):
        cases += [(table(x), signs("-+-+"), np.array(w)) for x in ([1, 2, 3, 4], [1, 2, 2, 3])]
    for sign in (1, -1):
        w = np.array([0.1, 0.3, 0.2, 0.1, 0.2, 0.1])
        cases.append((table([1, 2, 2, 2, 2, 3]), sign * signs("--++-+"), w))
        X = random.permutation(np.arange(24) % 4).reshape(12, 2) / 2
        cases.append((X, labels(random, 12), weights(random, 12)))
    # Every error is exactly 0.5, but each usual way to add it up gives a little more for some n.
    for n in (18, 40, 42, 58):
        cases.append((table(np.arange(n) >= 2), signs("+-" * (n // 2)), np.full(n, 1 / n)))
    expect_best_stumps(student, reference, cases)


@points("learner_weight", 0.25)
def test_all_errors(student, reference, random):
    """Errors from 0.001 to 0.999
    The formula holds over the whole range, and is negative above 0.5."""
    errors = [*random.uniform(0.01, 0.49, 4), *random.uniform(0.51, 0.99, 4), 0.5, 0.001, 0.999]
    agree(student.learner_weight, reference.learner_weight, errors, atol=ALPHA_TOLERANCE)


@points("learner_weight", 0.25)
def test_no_error(student, reference, random):
    """A stump with no error
    Its weight must be finite and positive, and the guard must leave other errors alone."""
    for alpha in student.learner_weight.each([0.0, 0]):
        expect_alpha(as_number(alpha), None, "the weight", alpha)
    errors = [random.uniform(0.001, 0.01)]
    agree(student.learner_weight, reference.learner_weight, errors, atol=ALPHA_TOLERANCE)


@points("update_weights", 0.75)
def test_uneven_weights(student, reference, random):
    """Unequal weights
    Each new weight builds on the row's old one, and together they sum to 1."""
    cases = [
        (weights(random, n), random.uniform(0.1, 2), labels(random, n), labels(random, n))
        for n in (4, 9, 30, 200)
    ]
    agree(student.update_weights, reference.update_weights, cases)


@points("update_weights", 0.5)
def test_any_alpha(student, reference, random):
    """Any alpha, and stumps that are all right or all wrong
    Use the alpha that you are given, whether it is large, 0 or negative."""
    w, y = weights(random, 6), labels(random, 6)
    y_pred = y * signs("+-++-+")
    cases = [(w, alpha, y, y_pred) for alpha in (0.0, -random.uniform(0.2, 1), 3.45)]
    cases += [(w, 0.8, y, y), (w, 0.8, y, -y), (np.ones(1), 0.4, y[:1], y[:1])]
    cases.append((np.array([0, 0.25, 0.75]), 0.7, signs("++-"), signs("-++")))
    agree(student.update_weights, reference.update_weights, cases)


@points("AdaBoost", 1)
def test_rounds(student, reference, random):
    """Every round follows from the one before
    Each stump is the best for its round's weights, and its alpha comes from its weighted error."""
    for n, columns, n_rounds in [(7, 2, 1), (12, 3, 4), (14, 2, 7)]:
        X, y = noisy(random, n, columns)
        expect_fit_and_vote(student.AdaBoost(n_rounds), reference, random, X, y, n_rounds)


@points("AdaBoost", 0.5)
def test_vote(student, reference, random):
    """The weighted vote on new rows
    Each stump votes with its alpha. A row on a stump's threshold gets `-polarity`."""
    # The first stump is so good that it outvotes the later ones.
    X = table(np.sort(random.choice(90, 9, replace=False)) / 4)
    for y, n_rounds in [("---++++-+", 1), ("+++----+-", 1), ("---++++-+", 2), ("+++----+-", 3)]:
        model = student.AdaBoost(n_rounds=n_rounds)
        rounds = expect_fit_and_vote(model, reference, random, X, signs(y), n_rounds)
        on_thresholds = [cut for _, cut, _ in rounds[0] if np.isfinite(cut)]
        expect_vote(model, rounds, table(on_thresholds))


@points("AdaBoost", 0.5)
def test_number_of_rounds(student, reference, random):
    """50 rounds by default, any number on request, and no stop without reason
    Stop early only after keeping a stump with error 0, or when no stump beats 0.5."""
    X = table(np.sort(random.choice(90, 6, replace=False)))
    expect_fit_and_vote(student.AdaBoost(), reference, random, X, signs("++--+-"), 50)
    # Three stumps together get these rows right, so the best error never nears 0.5.
    X, model = table(range(4)), student.AdaBoost(52)
    model.fit(X, signs("+-+-"))
    kept = len(as_parts(model.stumps_, what="stumps_"))
    require(kept == 52, f"52 rounds left {kept} entries in stumps_.")
    # Here the best error creeps up on 0.5, and passes 0.499 before any stop is allowed.
    X = table([1, 1, 1, 1, 2, 2], [1, 1, 1, 2, 1, 2])
    expect_fit_and_vote(student.AdaBoost(8), reference, random, X, signs("---++-"), 8)
    X, y, _ = planted(random, np.arange(6.0), 2, -1, columns=2, at=1)
    expect_fit_and_vote(student.AdaBoost(3), reference, random, X, y, 3)
    # The first stump is nearly useless, with error 50/101, and then nearly perfect, with 1/121.
    for counts in ([26, 25, 25, 25, 0], [60, 0, 0, 60, 1]):
        X, y = table(np.repeat([1, 1, 2, 2, 3], counts)), np.repeat(signs("-+-+-"), counts)
        expect_fit_and_vote(student.AdaBoost(2), reference, random, X, y, 2)


@points("AdaBoost", 0.5)
def test_separate_fits(student, reference, random):
    """Refits, two models, and repeated rows
    A model knows only its own latest fit, and `predict` changes nothing."""
    first, second = student.AdaBoost(3), student.AdaBoost(2)
    first.fit(*noisy(random, 6, 3))
    X, y = noisy(random, 7, 2)
    X, y = X[[*range(7), 0, 0, 1, 4]], np.array([*y, y[0], y[0], y[1], -y[4]])
    first.fit(X, y)
    expect_fit_and_vote(second, reference, random, *noisy(random, 8, 1), 2)
    rounds = expect_boosted(first, reference, X, y, 3)
    for queries in (X, between(random, X, len(X)), X[:1]):
        expect_vote(first, rounds, queries)
    expect_fit_and_vote(first, reference, random, X, -y, 3)
