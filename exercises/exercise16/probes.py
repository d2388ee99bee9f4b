import numpy as np

from grader import as_indices, as_number, probe

from .test_public import CRF, FORCED, HMM, RARE, corpus, field

LONG = np.arange(130) % 2
# Every tag gives these words the same probability, so the answer needs no algorithm.
ALL_RARE = (*HMM[:2], np.array([[0.001, 0.001, 0.998]] * 2))
# Tag 1 is far likelier to follow itself, but cannot show as word 0.
WITH_ZERO = (
    np.array([0.5, 0.5]),
    np.array([[0.5, 0.5], [0.1, 0.9]]),
    np.array([[0.5, 0.5], [0, 1]]),
)


def untied(seed, n_tags, length):
    """Unrounded tables and no repeated word, so that no two paths tie, even in wrong code."""
    random = np.random.RandomState(seed)
    start = random.dirichlet(np.ones(n_tags))
    transition, emission = (random.dirichlet(np.ones(n), n_tags) for n in (n_tags, length))
    return start, transition, emission, random.permutation(length)


def holds(claim):
    """An exception is one more way for the claim to be false."""
    try:
        return bool(claim())
    except (ArithmeticError, ValueError, TypeError, LookupError, RecursionError):
        return False


def gives(task, arguments, value):
    return holds(lambda: abs(as_number(task(*arguments)) - value) < 1e-3)


def tags_as(student, arguments, tags):
    return holds(lambda: as_indices(student.viterbi(*arguments), 2).tolist() == list(tags))


@probe("estimate_hmm", [(1, 3, 4), (2, 3, 3, 0.5), (3, 2, 5, 2.0), (4, 4, 4)])
def tables(student, seed, n_tags, n_words, *alpha):
    data = corpus(np.random.RandomState(seed), [9, 4, 12, 2, 7], n_tags, n_words)
    return student.estimate_hmm(*data, *alpha)


@probe("forward", [(1, 2, 2), (2, 3, 3), (3, 3, 4), (4, 4, 3)])
def log_probabilities(student, *case):
    return student.forward(*untied(*case))


# The next probes ask only code that is right on a small case, so that one fault hides no other.
@probe("forward")
def forward_copes(student):
    if not gives(student.forward, (*HMM, np.array([1, 0])), np.log(0.0795)):
        return None
    return [
        gives(student.forward, (*ALL_RARE, LONG), len(LONG) * np.log(0.001)),
        gives(student.forward, (*FORCED, np.array([0, 1])), np.log(0.4)),
    ]


@probe("forward")
def forward_counts_a_certain_tag(student):
    if not gives(student.forward, (*FORCED, np.array([0, 1])), np.log(0.4)):
        return None
    return gives(student.forward, (np.eye(2)[0], np.eye(2), np.eye(2), np.zeros(2, int)), 0)


@probe("viterbi", [(seed, 3 + seed % 2, 4 + seed) for seed in range(8)])
def taggings(student, *case):
    return student.viterbi(*untied(*case))


@probe("viterbi")
def viterbi_copes(student):
    small = {(1,): [0], (2,): [1], (1, 0): [1, 0], (0, 1): [0, 1], (2, 2, 0): [0, 1, 0]}
    if not all(tags_as(student, (*HMM, np.array(words)), tags) for words, tags in small.items()):
        return None
    return [
        tags_as(student, (*RARE, LONG), LONG),
        tags_as(student, (*WITH_ZERO, np.array([1, 0, 0])), [0, 0, 0])
        and tags_as(student, (*FORCED, np.array([1, 0])), [0, 1]),
    ]


@probe("crf_score", [(0, 1, 1, 2), (2, 0, 1, 0, 1), (1, 2), (2, 2, 2, 0)])
def scores(student, *tags):
    return student.crf_score(*field(np.random.RandomState(sum(tags)), len(tags), 3), np.array(tags))


@probe("crf_log_partition", [(2, 2), (3, 3), (5, 2), (4, 3)])
def log_partitions(student, length, n_tags):
    return student.crf_log_partition(*field(np.random.RandomState(length), length, n_tags))


@probe("crf_log_partition")
def partition_copes(student):
    task, (unary, pairwise) = student.crf_log_partition, CRF
    if not gives(task, CRF, 4.2466):
        return None
    shifted = [(unary + 800, pairwise), (unary, pairwise + 1600)]
    return all(gives(task, crf, 1604.2466) for crf in shifted)


@probe("crf_log_partition")
def partition_counts_zeros(student):
    if not gives(student.crf_log_partition, CRF, 4.2466):
        return None
    return gives(student.crf_log_partition, (np.zeros((2, 3)), np.zeros((3, 3))), np.log(9))
