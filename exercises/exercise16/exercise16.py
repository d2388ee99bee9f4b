"""Exercise 16: sequence tagging. The statement is in README.md."""

import numpy as np


def estimate_hmm(
    sentences: list[np.ndarray],
    tags: list[np.ndarray],
    n_tags: int,
    n_words: int,
    alpha: float = 1.0,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`(start, transition, emission)`, from counts that each have `alpha` added."""
    raise NotImplementedError


def forward(
    start: np.ndarray, transition: np.ndarray, emission: np.ndarray, words: np.ndarray
) -> float:
    """The natural logarithm of the sentence's probability, summed over all taggings."""
    raise NotImplementedError


def viterbi(
    start: np.ndarray, transition: np.ndarray, emission: np.ndarray, words: np.ndarray
) -> np.ndarray:
    """The most probable tagging: one integer for each word."""
    raise NotImplementedError


def crf_score(unary: np.ndarray, pairwise: np.ndarray, tags: np.ndarray) -> float:
    """The total score of one tagging."""
    raise NotImplementedError


def crf_log_partition(unary: np.ndarray, pairwise: np.ndarray) -> float:
    """The natural logarithm of the sum of exp(score) over all taggings."""
    raise NotImplementedError


if __name__ == "__main__":
    corpus = [np.array(numbers) for numbers in ([0, 1], [1, 2], [0, 2, 1], [1])]
    known = [np.array(numbers) for numbers in ([0, 1], [0, 1], [0, 1, 0], [1])]
    hmm = estimate_hmm(corpus, known, 2, 3)
    print("transition, should be [[0.2, 0.8], [0.667, 0.333]]:", hmm[1])
    print("forward, should be -2.256:", forward(*hmm, np.array([1, 0])))
    print("viterbi, should be [1, 0]:", viterbi(*hmm, np.array([1, 0])))

    crf = np.array([[1.0, 0.0], [0.0, 2.0]]), np.array([[0.0, 1.0], [-1.0, 0.5]])
    print("score, should be 4:", crf_score(*crf, np.array([0, 1])))
    print("log partition, should be 4.247:", crf_log_partition(*crf))
