from itertools import pairwise, product
from math import prod

import numpy as np
import pytest
from scipy.special import logsumexp
from sklearn.naive_bayes import CategoricalNB
from support import BUNDLED_COURSE

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise16")
SIZES = [(1, 3), (3, 1), (2, 8), (4, 5)]


@pytest.fixture(scope="module")
def reference():
    return load_module(EXERCISE, EXERCISE.reference)


def test_the_tables_match_scikit_learns_smoothed_counts(reference):
    rng = np.random.default_rng(0)
    sentences, tags = ([rng.integers(0, n, size) for size in range(1, 12)] for n in (5, 3))

    def conditional(pairs, width):
        given, seen = np.array(pairs).T
        model = CategoricalNB(alpha=0.3, min_categories=width).fit(seen[:, None], given)
        return np.exp(model.feature_log_prob_[0])

    start, transition, emission = reference.estimate_hmm(sentences, tags, 3, 6, 0.3)
    np.testing.assert_allclose(start, conditional([(0, z[0]) for z in tags], 3)[0])
    np.testing.assert_allclose(transition, conditional([p for z in tags for p in pairwise(z)], 3))
    tokens = np.column_stack([np.concatenate(tags), np.concatenate(sentences)])
    np.testing.assert_allclose(emission, conditional(tokens, 6))


@pytest.mark.parametrize(("n_tags", "length"), SIZES)
def test_forward_and_viterbi_match_enumeration(reference, n_tags, length):
    rng = np.random.default_rng(length)
    start, A, B = (
        rng.dirichlet([1] * n, m) for n, m in [(n_tags, None), (n_tags,) * 2, (4, n_tags)]
    )
    words = rng.integers(0, 4, length)
    joint = {
        z: start[z[0]] * prod(A[pair] for pair in pairwise(z)) * prod(B[z, words])
        for z in product(range(n_tags), repeat=length)
    }
    assert reference.forward(start, A, B, words) == pytest.approx(np.log(sum(joint.values())))
    assert joint[tuple(reference.viterbi(start, A, B, words))] == pytest.approx(max(joint.values()))


@pytest.mark.parametrize("scale", [1, 500])
@pytest.mark.parametrize(("n_tags", "length"), SIZES)
def test_the_crf_matches_enumeration(reference, n_tags, length, scale):
    rng = np.random.default_rng(length)
    U, W = rng.normal(0, scale, (length, n_tags)), rng.normal(0, scale, (n_tags, n_tags))
    taggings = list(product(range(n_tags), repeat=length))
    scores = [sum(U[at] for at in enumerate(z)) + sum(W[p] for p in pairwise(z)) for z in taggings]
    np.testing.assert_allclose([reference.crf_score(U, W, np.array(z)) for z in taggings], scores)
    assert reference.crf_log_partition(U, W) == pytest.approx(logsumexp(scores))


def test_a_long_sentence_with_one_possible_tagging(reference):
    words = np.arange(2000) % 2
    hmm = np.full(2, 0.5), np.full((2, 2), 0.5), np.eye(2)
    assert reference.forward(*hmm, words) == pytest.approx(2000 * np.log(0.5))
    assert reference.viterbi(*hmm, words).tolist() == words.tolist()


def test_the_examples_in_the_statement(reference):
    sentences, tags = [[0, 1], [1, 2], [0, 2, 1], [1]], [[0, 1], [0, 1], [0, 1, 0], [1]]
    hmm = reference.estimate_hmm(sentences, tags, 2, 3)
    stated = [
        [4 / 6, 1 / 5, 4 / 5, 3 / 7, 3 / 7, 1 / 7],
        [2 / 6, 2 / 3, 1 / 3, 1 / 7, 3 / 7, 3 / 7],
    ]
    np.testing.assert_allclose(np.column_stack(hmm), stated)
    assert round(reference.forward(*hmm, [1, 0]), 3) == -2.256
    assert [reference.viterbi(*hmm, words).tolist() for words in ([1], [1, 0])] == [[0], [1, 0]]
    crf = np.array([[1, 0], [0, 2]]), np.array([[0, 1], [-1, 0.5]])
    assert [reference.crf_score(*crf, z) for z in product((0, 1), repeat=2)] == [1, 4, -1, 2.5]
    assert round(reference.crf_log_partition(*crf), 3) == 4.247
