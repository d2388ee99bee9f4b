import numpy as np

from grader import agree, expect, points

from .test_public import FORCED, HMM, LOGS, corpus, expect_best_taggings, field, problem


def with_zeros(random, length):
    """No tag follows itself, one cannot start, and each word rules one out. Some path is left."""
    start = random.permutation([0, 0.2, 0.3, 0.5])
    tables = [
        np.array([np.insert(random.permutation([0.2, 0.3, 0.5]), i, 0) for i in range(4)])
        for _ in range(2)
    ]
    return start, *tables, random.randint(0, 4, length)


def edges(random):
    sizes = [(3, 4, 1), (1, 3, 4), (3, 1, 4)]
    cases = [problem(random, *size) for size in sizes]
    return [
        *cases,
        with_zeros(random, 2),
        with_zeros(random, 6),
        (*FORCED, random.randint(0, 2, 4)),
        # Each tag in turn is certain, so its log probability is exactly 0.
        (np.eye(3)[0], np.eye(3)[[1, 2, 0]], np.eye(3), np.arange(5) % 3),
    ]


@points("estimate_hmm", 1)
def test_a_corpus(student, reference, random):
    """Sentences of many lengths
    Count within each sentence, add alpha to all three tables, and make each row sum to 1."""
    data = corpus(random, [5, 1, 14, 2, 30, 3, 8], 3, 5)
    agree(student.estimate_hmm, reference.estimate_hmm, [data, (*data, 3)])
    data, alpha = corpus(random, [4, 9, 6], 4, 4), round(random.uniform(0.1, 0.8), 2)
    expect(student.estimate_hmm(*data, alpha=alpha), reference.estimate_hmm(*data, alpha))


@points("estimate_hmm", 0.5)
def test_sparse_corpus(student, reference, random):
    """Tags and words that never occur, and one-word sentences
    The shapes come from `n_tags` and `n_words`. A row without counts becomes uniform."""
    sentences, tags, *_ = corpus(random, [4, 3], 2, 3)
    cases = [
        (sentences * 2, [tagging * 2 for tagging in tags] * 2, 4, 6, 0.05),
        corpus(random, [1, 1, 1], 3, 2),
        corpus(random, [5], 1, 3),
    ]
    agree(student.estimate_hmm, reference.estimate_hmm, cases)


@points("forward", 0.5)
def test_any_model(student, reference, random):
    """Any number of tags and words
    Sum over the previous tag, which is the row of `transition`, and return the natural log."""
    cases = [problem(random, *size) for size in [(3, 5, 6), (5, 3, 2), (4, 4, 4), (2, 8, 12)]]
    agree(student.forward, reference.forward, cases, **LOGS)


@points("forward", 0.25)
def test_forward_edges(student, reference, random):
    """One word, one tag, and zeros
    A single word has no transition. A probability of 0 must give neither NaN nor an exception,
    and one of 1 has the logarithm 0."""
    agree(student.forward, reference.forward, edges(random), **LOGS)


@points("forward", 0.5)
def test_forward_long(student, reference, random):
    """A long sentence
    The probability underflows. Rescale at each word, or stay with logarithms."""
    agree(student.forward, reference.forward, [problem(random, 3, 15, 400)], **LOGS)


@points("viterbi", 0.75)
def test_any_tagging(student, reference, random):
    """Any number of tags and words
    Find the best whole path, by following the stored choices back from the best last tag."""
    sizes = [(3, 5, 8), (5, 3, 3), (4, 4, 4), (2, 6, 12), (4, 6, 40), (6, 3, 2)]
    # One word, where `start` decides; then one where the word overrules it.
    decided = [(*HMM, np.array([1])), (*HMM, np.array([2])), (*HMM, np.array([2, 1, 0]))]
    expect_best_taggings(student, reference, [*(problem(random, *s) for s in sizes), *decided])


@points("viterbi", 0.5)
def test_viterbi_edges(student, reference, random):
    """One word, one tag, zeros and ties
    A step of probability 0 is impossible, not free. Among tied paths, return one whole path."""
    alternating = np.full(2, 0.5), np.array([[0.1, 0.9], [0.9, 0.1]]), np.ones((2, 1))
    expect_best_taggings(student, reference, [*edges(random), (*alternating, np.zeros(4, int))])


@points("viterbi", 0.5)
def test_viterbi_long(student, reference, random):
    """A long sentence
    Products underflow to 0, and then every path looks alike. Add logarithms instead."""
    expect_best_taggings(student, reference, [problem(random, 3, 15, 400)])


@points("crf_score", 0.5)
def test_any_score(student, reference, random):
    """Any length and number of tags
    Add one unary score a position, and one pairwise score for each tag and the next."""
    sizes = [(6, 3), (4, 4), (2, 5), (60, 3)]
    cases = [(*field(random, n, k), random.randint(0, k, n)) for n, k in sizes]
    agree(student.crf_score, reference.crf_score, cases, **LOGS)


@points("crf_score", 0.25)
def test_score_edges(student, reference, random):
    """One word, and one tag throughout
    A single word has no pair. A pair that is repeated counts each time."""
    unary, pairwise = field(random, 5, 3)
    cases = [(unary[:1], pairwise + 4, np.array([2])), (unary * 300, pairwise + 4, np.ones(5, int))]
    agree(student.crf_score, reference.crf_score, cases, **LOGS)


@points("crf_log_partition", 0.75)
def test_any_field(student, reference, random):
    """Any length and number of tags
    Sum over the previous tag, which is the row of `pairwise`. A single word has no pair, and a
    score of 0 counts like any other."""
    cases = [field(random, *size) for size in [(6, 3), (4, 4), (2, 5), (1, 3), (4, 1)]]
    # Scores and running totals of exactly 0 count like any other: first, last or in between.
    cases += [(np.zeros((3, 2)), np.zeros((2, 2))), (np.zeros((1, 3)), np.ones((3, 3)))]
    cases.append((np.array([[1.0, -1, 2], [0, 1, -1]]), np.eye(3) * [-1, 1, -2]))
    agree(student.crf_log_partition, reference.crf_log_partition, cases, **LOGS)


@points("crf_log_partition", 0.5)
def test_extreme_fields(student, reference, random):
    """Huge scores, and a long sentence
    Every sum needs its own largest term taken out: the sum for each tag, and the last one."""
    unary, pairwise = field(random, 4, 3)
    favoured = random.permutation([1, 0, 0])
    cases = [
        (unary * 300, pairwise),
        (unary, pairwise - 900),
        # One tag falls far behind and then wins, so a shift shared between sums loses it.
        (unary + 950 * favoured, pairwise - 900 * favoured),
        (unary - 900 * favoured, pairwise + 950 * favoured[:, None]),
        field(random, 300, 3),
    ]
    agree(student.crf_log_partition, reference.crf_log_partition, cases, **LOGS)
