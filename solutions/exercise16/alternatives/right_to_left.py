"""Every recursion runs backwards, and those of the HMM rescale instead of taking logarithms."""

import numpy as np


def estimate_hmm(sentences, tags, n_tags, n_words, alpha=1.0):
    hot = [np.eye(n_tags)[z] for z in tags]
    counts = [
        sum(h[0] for h in hot),
        sum(h[:-1].T @ h[1:] for h in hot),
        np.vstack(hot).T @ np.eye(n_words)[np.concatenate(sentences)],
    ]
    return (((c + alpha).T / (c.sum(axis=-1) + alpha * c.shape[-1])).T for c in counts)


def forward(start, transition, emission, words):
    rest, scales = np.ones(len(start)), []
    for w in words[:0:-1]:
        rest = transition @ (emission[:, w] * rest)
        scales.append(rest.max())
        rest /= scales[-1]
    return np.log([*scales, start @ (emission[:, words[0]] * rest)]).sum()


def viterbi(start, transition, emission, words):
    ahead = emission[:, words].T.copy()
    for t in range(len(words) - 2, -1, -1):
        ahead[t] *= (transition * ahead[t + 1]).max(axis=1)
        ahead[t] /= ahead[t].max()
    entry = start
    for row in ahead:
        tag = int(np.argmax(entry * row))
        entry = transition[tag]
        yield tag


def crf_score(unary, pairwise, tags):
    hot = np.eye(len(pairwise))[tags]
    return np.sum(hot * unary) + np.einsum("ti,ij,tj", hot[:-1], pairwise, hot[1:])


def crf_log_partition(unary, pairwise):
    rest = unary[-1]
    for row in unary[-2::-1]:
        terms = pairwise + rest
        largest = terms.max(axis=1)
        rest = row + largest + np.log(np.exp(terms - largest[:, None]).sum(axis=1))
    return rest.max() + np.log(np.exp(rest - rest.max()).sum())
