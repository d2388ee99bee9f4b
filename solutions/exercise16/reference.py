import numpy as np


def estimate_hmm(sentences, tags, n_tags, n_words, alpha=1.0):
    start = np.zeros(n_tags)
    transition = np.zeros((n_tags, n_tags))
    emission = np.zeros((n_tags, n_words))
    for words, tagging in zip(sentences, tags, strict=True):
        start[tagging[0]] += 1
        np.add.at(transition, (tagging[:-1], tagging[1:]), 1)
        np.add.at(emission, (tagging, words), 1)
    smoothed = (counts + alpha for counts in (start, transition, emission))
    return tuple(table / table.sum(axis=-1, keepdims=True) for table in smoothed)


def forward(start, transition, emission, words):
    log_probability, expected = 0.0, start
    for word in words:
        joint = expected * emission[:, word]
        log_probability += np.log(joint.sum())
        expected = joint / joint.sum() @ transition
    return log_probability


def viterbi(start, transition, emission, words):
    with np.errstate(divide="ignore"):
        log_start, log_transition, log_emission = map(np.log, (start, transition, emission))
    best, pointers = log_start + log_emission[:, words[0]], []
    for word in words[1:]:
        candidates = best[:, None] + log_transition
        pointers.append(candidates.argmax(axis=0))
        best = candidates.max(axis=0) + log_emission[:, word]
    path = [best.argmax()]
    for previous in reversed(pointers):
        path.append(previous[path[-1]])
    return np.array(path[::-1])


def crf_score(unary, pairwise, tags):
    return unary[np.arange(len(tags)), tags].sum() + pairwise[tags[:-1], tags[1:]].sum()


def crf_log_partition(unary, pairwise):
    totals = unary[0]
    for row in unary[1:]:
        totals = row + np.logaddexp.reduce(totals[:, None] + pairwise, axis=0)
    return np.logaddexp.reduce(totals)
