"""Counts with pandas, and multiplies decimals, which do not underflow."""

from decimal import Decimal

import numpy as np
import pandas as pd

exact = np.vectorize(Decimal, otypes=[object])


def estimate_hmm(sentences, tags, n_tags, n_words, alpha=1.0):
    tokens = pd.DataFrame({"word": np.concatenate(sentences), "tag": np.concatenate(tags)})
    tokens["before"] = np.concatenate([[-1, *z[:-1]] for z in tags])

    def table(row, column, first, width):
        counts = tokens.groupby([row, column]).size().unstack(fill_value=0)
        counts = counts.reindex(range(first, n_tags), columns=range(width), fill_value=0) + alpha
        return counts.div(counts.sum(axis=1), axis=0)

    follows = table("before", "tag", -1, n_tags)
    return follows.loc[-1], follows.loc[0:], table("tag", "word", 0, n_words)


def forward(start, transition, emission, words):
    A, B = exact(transition), exact(emission)
    f = exact(start) * B[:, words[0]]
    for w in words[1:]:
        f = f.dot(A) * B[:, w]
    return float(f.sum().ln())


def viterbi(start, transition, emission, words):
    A, B = exact(transition), exact(emission)
    deltas = [exact(start) * B[:, words[0]]]
    for w in words[1:]:
        deltas.append((A.T * deltas[-1]).max(axis=1) * B[:, w])
    path = [deltas.pop().argmax()]
    while deltas:
        path.insert(0, (deltas.pop() * A[:, path[0]]).argmax())
    return pd.Series(path)


def crf_score(unary, pairwise, tags):
    steps = pd.DataFrame({"tag": tags, "before": pd.Series(tags).shift(fill_value=0)})
    return unary[steps.index, steps.tag].sum() + pairwise[steps.before, steps.tag][1:].sum()


def crf_log_partition(unary, pairwise):
    U, W = np.exp(exact(unary)), np.exp(exact(pairwise))
    z = U[0]
    for row in U[1:]:
        z = z.dot(W) * row
    return float(z.sum().ln())
