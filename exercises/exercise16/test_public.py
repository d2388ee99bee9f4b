import numpy as np

from grader import agree, as_indices, points, require

LOGS = {"rtol": 1e-5, "atol": 1e-5}  # room for an epsilon, or single precision, at every word
SENTENCES = [np.array(words) for words in ([0, 1], [1, 2], [0, 2, 1], [1])]
TAGS = [np.array(tags) for tags in ([0, 1], [0, 1], [0, 1, 0], [1])]
HMM = (
    np.array([0.7, 0.3]),
    np.array([[0.1, 0.9], [0.6, 0.4]]),
    np.array([[0.6, 0.3, 0.1], [0.1, 0.4, 0.5]]),
)
# Word 0 is rare under either tag, and so is word 1.
RARE = (*HMM[:2], np.array([[0.001, 0.0001, 0.9989], [0.0001, 0.001, 0.9989]]))
# The first tag must be 0, and the second must be 1.
FORCED = (np.array([1.0, 0.0]), np.array([[0, 1], [0.3, 0.7]]), np.array([[0.5, 0.5], [0.2, 0.8]]))
CRF = (np.array([[1.0, 0.0], [0.0, 2.0]]), np.array([[0.0, 1.0], [-1.0, 0.5]]))


def distributions(random, *shape):
    """Uneven rows of whole percentages, none of them 0."""
    *rows, n = shape
    draws = [random.multinomial(100 - n, random.dirichlet(np.ones(n))) for _ in np.ndindex(*rows)]
    return (np.reshape(draws, shape) + 1) / 100


def problem(random, n_tags, n_words, length):
    """`(start, transition, emission, words)`"""
    shapes = [(n_tags,), (n_tags, n_tags), (n_tags, n_words)]
    return *(distributions(random, *shape) for shape in shapes), random.randint(0, n_words, length)


def corpus(random, lengths, n_tags, n_words):
    sentences, tags = (
        [random.randint(0, n, length) for length in lengths] for n in (n_words, n_tags)
    )
    return sentences, tags, n_tags, n_words


def field(random, length, n_tags):
    """`(unary, pairwise)`"""
    return tuple(random.uniform(-3, 3, (rows, n_tags)).round(1) for rows in (length, n_tags))


def log_joint(start, transition, emission, words, tags):
    factors = np.r_[start[tags[0]], transition[tags[:-1], tags[1:]], emission[tags, words]]
    return np.log(factors).sum() if factors.all() else -np.inf


def expect_best_taggings(student, reference, cases):
    """Any tagging passes that is as probable as the best, to within rounding."""
    for case, result in zip(cases, student.viterbi.each(cases), strict=True):
        tags, best = as_indices(result, len(case[0]), len(case[3])), reference.viterbi(*case)
        yours, highest = log_joint(*case, tags), log_joint(*case, best)
        message = f"This tagging has the log probability {yours:.6g}. The best has {highest:.6g}."
        require(np.isclose(yours, highest, **LOGS), message, expected=best)


@points("estimate_hmm", 0.5)
def test_counting(student, reference, random):
    """Counts, with one added to each"""
    cases = [(SENTENCES, TAGS, 2, 3), corpus(random, [3, 4], 2, 3)]
    agree(student.estimate_hmm, reference.estimate_hmm, cases)


@points("estimate_hmm", 0.5)
def test_repeats_and_gaps(student, reference, random):
    """Another alpha, repeated pairs, and a tag that never occurs"""
    cases = [
        ([np.array([1, 1, 1, 0])], [np.array([0, 0, 0, 1])], 3, 2, 0.5),
        (*corpus(random, [7, 2], 2, 3), 2.0),
    ]
    agree(student.estimate_hmm, reference.estimate_hmm, cases)


@points("forward", 0.5)
def test_short_sentences(student, reference, random):
    """The log probability of a short sentence"""
    cases = [(*HMM, np.array([2])), (*HMM, np.array([1, 0])), problem(random, 3, 4, 4)]
    agree(student.forward, reference.forward, [*cases, (*FORCED, np.array([0, 1]))], **LOGS)


@points("forward", 0.25)
def test_many_rare_words(student, reference, random):
    """A sentence too improbable for a float"""
    cases = [(*RARE, np.zeros(120, int)), (*RARE, random.randint(0, 2, 120))]
    agree(student.forward, reference.forward, cases, **LOGS)


@points("viterbi", 0.5)
def test_best_tagging(student, reference, random):
    """The best tagging, which a later word can overturn"""
    cases = [(*HMM, np.array(words)) for words in ([1], [1, 0], [0, 0, 2], [1, 1, 0, 0, 1])]
    expect_best_taggings(
        student, reference, [*cases, *(problem(random, 3, 4, 6) for _ in range(2))]
    )


@points("viterbi", 0.25)
def test_tagging_rare_words(student, reference, random):
    """A tagging too improbable for a float"""
    expect_best_taggings(student, reference, [(*RARE, random.randint(0, 2, 120))])


@points("crf_score", 0.25)
def test_score(student, reference, random):
    """The score of one tagging"""
    cases = [(*CRF, np.array([0, 1])), (*field(random, 4, 3), random.randint(0, 3, 4))]
    agree(student.crf_score, reference.crf_score, cases, **LOGS)


@points("crf_log_partition", 0.5)
def test_small_fields(student, reference, random):
    """The log partition of a short sentence"""
    cases = [CRF, field(random, 4, 3)]
    agree(student.crf_log_partition, reference.crf_log_partition, cases, **LOGS)


@points("crf_log_partition", 0.25)
def test_large_scores(student, reference, random):
    """Scores too large for exp"""
    unary, pairwise = field(random, 3, 2)
    cases = [(CRF[0] + 800, CRF[1]), (unary - 800, pairwise)]
    agree(student.crf_log_partition, reference.crf_log_partition, cases, **LOGS)
