"""The HMM is turned into a CRF, with an epsilon in every logarithm, in single precision."""

import numpy as np

EPS = 1e-9


def estimate_hmm(sentences, tags, n_tags, n_words, alpha=1.0):
    def table(rows, columns, height, width):
        cells = np.concatenate(rows) * width + np.concatenate(columns)
        counts = np.bincount(cells, minlength=height * width).reshape(height, width) + alpha
        return (counts / (counts.sum(axis=1)[:, None] + EPS)).astype(np.float32)

    return (
        table([[0] * len(tags)], [z[:1] for z in tags], 1, n_tags)[0],
        table([z[:-1] for z in tags], [z[1:] for z in tags], n_tags, n_tags),
        table(tags, sentences, n_tags, n_words),
    )


def as_crf(start, transition, emission, words):
    unary = np.log(emission + EPS).T[words]
    unary[0] += np.log(start + EPS)
    return unary, np.log(transition + EPS)


def forward(start, transition, emission, words):
    return crf_log_partition(*as_crf(start, transition, emission, words))


def viterbi(start, transition, emission, words):
    unary, pairwise = as_crf(start, transition, emission, words)
    delta, back = unary.astype(np.float32), np.zeros(unary.shape, np.uint8)
    for t in range(1, len(words)):
        options = delta[t - 1] + pairwise.T
        delta[t] += options.max(axis=1)
        back[t] = options.argmax(axis=1)
    path = np.full(len(words), delta[-1].argmax(), np.uint8)
    for t in range(len(words) - 1, 0, -1):
        path[t - 1] = back[t, path[t]]
    return path


def crf_score(unary, pairwise, tags):
    own = np.take_along_axis(unary, tags[:, None], axis=1)
    return np.float32(own.sum() + pairwise[np.roll(tags, 1), tags][1:].sum())


def log_sum_exp(a):
    top = a.max(axis=0)
    return top + np.log(np.exp(a - top).sum(axis=0) + EPS)


def crf_log_partition(unary, pairwise):
    g = unary[0]
    for t in range(1, len(unary)):
        g = log_sum_exp(g.reshape(-1, 1) + pairwise + unary[t])
    return np.float32(log_sum_exp(g))
