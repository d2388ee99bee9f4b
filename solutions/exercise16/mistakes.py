import functools

import numpy as np

from grader import mistake

from . import reference


def _counts(sentences, tags, n_tags, n_words, add=np.add.at):
    start, transition, emission = (np.zeros(s) for s in (n_tags, (n_tags,) * 2, (n_tags, n_words)))
    for words, tagging in zip(sentences, tags, strict=True):
        start[tagging[0]] += 1
        add(transition, (tagging[:-1], tagging[1:]), 1)
        add(emission, (tagging, words), 1)
    return start, transition, emission


def _shares(alpha, *tables, axis=-1):
    return tuple((table + alpha) / (table + alpha).sum(axis, keepdims=True) for table in tables)


@mistake("estimate_hmm")
def smoothing_missing(sentences, tags, n_tags, n_words, alpha=1.0):
    """`start`, and perhaps the other tables, is not smoothed by the alpha that you were given. Add
    alpha to every count of all three."""
    return _shares(0, *_counts(sentences, tags, n_tags, n_words))


@mistake("estimate_hmm", like=smoothing_missing)
def start_not_smoothed(sentences, tags, n_tags, n_words, alpha=1.0):
    start, *others = _counts(sentences, tags, n_tags, n_words)
    return _shares(0, start) + _shares(alpha, *others)


@mistake("estimate_hmm", like=smoothing_missing)
def always_add_one(sentences, tags, n_tags, n_words, alpha=1.0):
    return reference.estimate_hmm(sentences, tags, n_tags, n_words)


@mistake(
    "estimate_hmm", variants={"width": [lambda n_tags: 0, lambda n_tags: 1, lambda n_tags: n_tags]}
)
def smoothing_denominator(sentences, tags, n_tags, n_words, alpha=1.0, *, width):
    """The numerators are right, but some rows do not sum to 1. A row's total grows by alpha for
    each of its entries: `n_tags` of them in `start` and `transition`, and `n_words` in
    `emission`."""
    counts, added = _counts(sentences, tags, n_tags, n_words), alpha * width(n_tags)
    return tuple((c + alpha) / (c.sum(axis=-1, keepdims=True) + added) for c in counts)


@mistake("estimate_hmm")
def last_tags_in_denominator(sentences, tags, n_tags, n_words, alpha=1.0):
    """Transitions are divided by how often the tag occurs. A sentence's last tag is followed by
    nothing, so that is too many. Divide by the row's own total."""
    start, transition, emission = _counts(sentences, tags, n_tags, n_words)
    totals = emission.sum(axis=1, keepdims=True) + alpha * n_tags
    return *_shares(alpha, start), (transition + alpha) / totals, *_shares(alpha, emission)


@mistake("estimate_hmm")
def columns_normalised(sentences, tags, n_tags, n_words, alpha=1.0):
    """The tables are divided by their column totals, or by the wrong rows' totals. Each row must
    sum to 1. To divide by row totals, keep them as a column, of shape (K, 1)."""
    return _shares(alpha, *_counts(sentences, tags, n_tags, n_words), axis=0)


@mistake("estimate_hmm", like=columns_normalised)
def totals_broadcast_across(sentences, tags, n_tags, n_words, alpha=1.0):
    start, transition, emission = (c + alpha for c in _counts(sentences, tags, n_tags, n_words))
    return start / start.sum(), transition / transition.sum(axis=1), *_shares(0, emission)


@mistake("estimate_hmm")
def sentences_joined(sentences, tags, n_tags, n_words, alpha=1.0):
    """A transition is counted from the end of one sentence to the start of the next. Each sentence
    is a chain of its own."""
    start, _, emission = _counts(sentences, tags, n_tags, n_words)
    joined = _counts([np.concatenate(sentences)], [np.concatenate(tags)], n_tags, n_words)
    return _shares(alpha, start, joined[1], emission)


@mistake("estimate_hmm")
def wraps_around(sentences, tags, n_tags, n_words, alpha=1.0):
    """The last tag is treated as if it came before the first. At position 0, the index t - 1 is -1,
    which Python reads from the end. T tags have only T - 1 pairs."""
    start, transition, emission = _counts(sentences, tags, n_tags, n_words)
    for tagging in tags:
        transition[tagging[-1], tagging[0]] += 1
    return _shares(alpha, start, transition, emission)


def _add_once(table, places, amount):
    table[places] += amount


@mistake("estimate_hmm")
def repeats_counted_once(sentences, tags, n_tags, n_words, alpha=1.0):
    """A pair that occurs twice in a sentence is counted once. `+=` with arrays of indices does
    that; use a loop, or `np.add.at`."""
    return _shares(alpha, *_counts(sentences, tags, n_tags, n_words, _add_once))


@mistake("estimate_hmm")
def start_counts_every_tag(sentences, tags, n_tags, n_words, alpha=1.0):
    """`start` counts the tags at every position. Count only each sentence's first."""
    _, transition, emission = _counts(sentences, tags, n_tags, n_words)
    return _shares(alpha, emission.sum(axis=1), transition, emission)


@mistake("estimate_hmm", variants={"end": [-1, 0]})
def end_word_left_out(sentences, tags, n_tags, n_words, alpha=1.0, *, end):
    """The first or the last word takes no part. There is one pair fewer than there are words, so a
    loop over the pairs misses a word, which needs handling by itself."""
    start, transition, emission = _counts(sentences, tags, n_tags, n_words)
    for words, tagging in zip(sentences, tags, strict=True):
        emission[tagging[end], words[end]] -= 1
    return _shares(alpha, start, transition, emission)


@mistake("estimate_hmm")
def direction_reversed(sentences, tags, n_tags, n_words, alpha=1.0):
    """The table of tag pairs is used the wrong way round. Its row is the earlier tag, and its
    column the later one. Check the order of your indices, and which axis you reduce."""
    start, transition, emission = _counts(sentences, tags, n_tags, n_words)
    return _shares(alpha, start, transition.T, emission)


def _logs(start, transition, emission, words):
    """The HMM as a CRF's `(unary, pairwise)`."""
    with np.errstate(divide="ignore"):
        unary = np.log(emission[:, words].T)
        unary[0] += np.log(start)
        return unary, np.log(transition)


def _trellis(unary, pairwise, reduce):
    rows = [unary[0]]
    for row in unary[1:]:
        rows.append(row + reduce(rows[-1][:, None] + pairwise, axis=0))
    return np.array(rows)


def _blank(emission, words, position):
    """`(emission, words)` in which the word at this position says nothing."""
    words = words.copy()
    words[position] = emission.shape[1]
    return np.column_stack([emission, np.ones(len(emission))]), words


@mistake("forward", like=direction_reversed)
def forward_reversed(start, transition, emission, words):
    return reference.forward(start, transition.T, emission, words)


@mistake("forward", like=end_word_left_out)
def forward_without_first_word(start, transition, emission, words):
    return reference.forward(start, transition, *_blank(emission, words, 0))


@mistake("forward", like=end_word_left_out)
def forward_without_last_word(start, transition, emission, words):
    return reference.forward(start, transition, emission, words[:-1])


@mistake("forward")
def logarithm_missing(*hmm):
    """You return the sum itself. The task asks for its natural logarithm."""
    return np.exp(reference.forward(*hmm))


@mistake("forward")
def underflow(*hmm):
    """Short sentences work, but long ones do not. The usual cause is a product of probabilities
    that underflows to 0. Work with logarithms, or rescale at every word."""
    return np.log(np.exp(reference.forward(*hmm)))


@mistake("forward", variants={"reduce": [np.max, np.logaddexp.reduce]})
def best_path_only(*hmm, reduce):
    """You take a maximum where a sum belongs, and so leave out taggings. Every one of them adds to
    the total, not just the best."""
    return _trellis(*_logs(*hmm), reduce)[-1].max()


@mistake("forward", like=best_path_only)
def maximum_inside(*hmm):
    return np.logaddexp.reduce(_trellis(*_logs(*hmm), np.max)[-1])


@mistake("forward")
def previous_tag_misaligned(*hmm):
    """The previous word's numbers are matched with the new tag, not the previous one. A 1-D array
    is broadcast across the columns of a table; to meet the rows, it must be a column."""
    return _misaligned(*_logs(*hmm))


def _misaligned(unary, pairwise):
    steps = (len(unary) - 1) * np.logaddexp.reduce(pairwise, axis=0) if len(unary) > 1 else 0
    return np.logaddexp.reduce(unary.sum(axis=0) + steps)


@mistake("forward")
def start_ignored(start, transition, emission, words):
    """`start` plays no part. The first tag has no tag before it, and takes its probability from
    there."""
    return reference.forward(np.ones(len(start)), transition, emission, words)


@mistake("forward")
def transition_before_first_word(start, transition, emission, words):
    """A transition is made before the first word. The first position is a case of its own, with no
    pair of tags: start the loop at the second."""
    return reference.forward(start @ transition, transition, emission, words)


@mistake("forward")
def zero_mishandled(start, transition, emission, words):
    """A probability of 0 breaks your code, or is not treated as impossible. Its logarithm is minus
    infinity, which `np.log` gives and `math.log` refuses; subtracting it from itself gives NaN."""
    return reference.forward(*_without_zeros(start, transition, emission), words)


def _without_zeros(*tables):
    return [np.where(table > 0, table, 1) for table in tables]


@mistake("viterbi", like=zero_mishandled)
def zero_is_free(start, transition, emission, words):
    return reference.viterbi(*_without_zeros(start, transition, emission), words)


@mistake("viterbi", like=direction_reversed)
def viterbi_reversed(start, transition, emission, words):
    return reference.viterbi(start, transition.T, emission, words)


@mistake("viterbi", like=start_ignored)
def viterbi_without_start(start, transition, emission, words):
    return reference.viterbi(np.ones(len(start)), transition, emission, words)


@mistake("viterbi", like=end_word_left_out)
def viterbi_without_first_word(start, transition, emission, words):
    return reference.viterbi(start, transition, *_blank(emission, words, 0))


def _trace(table, pairwise, last=None):
    path = [table[-1].argmax() if last is None else last]
    for row in table[-2::-1]:
        path.append((row + pairwise[:, path[-1]]).argmax())
    return path[::-1]


@mistake("viterbi", like=underflow)
def viterbi_underflows(*hmm):
    unary, pairwise = _logs(*hmm)
    return _trace(np.log(np.exp(_trellis(unary, pairwise, np.max))), pairwise)


@mistake("viterbi")
def greedy(start, transition, emission, words):
    """Each tag is fixed as soon as its word is read, given the tag before. A later word can
    overturn that choice, so keep the best path to every tag until the end."""
    path = []
    for word in words:
        path.append(((transition[path[-1]] if path else start) * emission[:, word]).argmax())
    return path


@mistake("viterbi", variants={"reduce": [np.max, np.logaddexp.reduce]})
def no_backtracking(*hmm, reduce):
    """You take the highest entry of the table at each word. Those entries can lie on different
    paths. Choose only the last tag that way, and follow the stored choices back from it."""
    return _trellis(*_logs(*hmm), reduce).argmax(axis=1)


@mistake("viterbi")
def path_backwards(*hmm):
    """The tags are right, but run from the last word to the first. Tracing back collects them in
    that order, so reverse them."""
    return reference.viterbi(*hmm)[::-1]


@mistake("viterbi")
def pointers_off_by_one(*hmm):
    """The trace back reads the stored choices of the wrong word. The choice stored at word t, under
    its tag, gives the tag of word t - 1."""
    unary, pairwise = _logs(*hmm)
    table = _trellis(unary, pairwise, np.max)
    pointers = np.vstack([[0] * len(pairwise), (table[:-1, :, None] + pairwise).argmax(axis=1)])
    path = [table[-1].argmax()]
    for row in pointers[-2::-1]:
        path.append(row[path[-1]])
    return path[::-1]


@mistake("viterbi")
def probabilities_added(start, transition, emission, words):
    """Plain probabilities are added. Along a path they multiply; it is their logarithms that
    add."""
    return reference.viterbi(np.exp(start), np.exp(transition), np.exp(emission), words)


@mistake("crf_score", like=direction_reversed)
def score_reversed(unary, pairwise, tags):
    return reference.crf_score(unary, pairwise.T, tags)


@mistake("crf_score", like=wraps_around)
def score_wraps_around(unary, pairwise, tags):
    return reference.crf_score(unary, pairwise, tags) + pairwise[tags[-1], tags[0]]


@mistake("crf_score", like=end_word_left_out, variants={"end": [0, -1]})
def score_without_end_word(unary, pairwise, tags, end):
    return reference.crf_score(unary, pairwise, tags) - unary[end, tags[end]]


@mistake("crf_score")
def pairs_ignored(unary, pairwise, tags):
    """`pairwise` plays no part, so each word is scored by itself. Every tag and the next add one of
    its entries."""
    return reference.crf_score(unary, 0 * pairwise, tags)


@mistake("crf_log_partition", like=pairs_ignored)
def partition_without_pairs(unary, pairwise):
    return reference.crf_log_partition(unary, 0 * pairwise)


@mistake("crf_log_partition", like=direction_reversed)
def partition_reversed(unary, pairwise):
    return reference.crf_log_partition(unary, pairwise.T)


@mistake(
    "crf_log_partition", like=best_path_only, variants={"reduce": [np.max, np.logaddexp.reduce]}
)
def best_score(unary, pairwise, reduce):
    return _trellis(unary, pairwise, reduce)[-1].max()


@mistake("crf_log_partition", like=previous_tag_misaligned)
def partition_misaligned(unary, pairwise):
    return _misaligned(unary, pairwise)


@mistake("crf_log_partition")
def logarithms_summed(unary, pairwise):
    """At the end you add the last word's numbers as they are. They are logarithms, so that
    multiplies the sums. Take the logarithm of the sum of their exponentials."""
    return _trellis(unary, pairwise, np.logaddexp.reduce)[-1].sum()


@mistake("forward", like=logarithms_summed)
def forward_logarithms_summed(*hmm):
    return logarithms_summed(*_logs(*hmm))


@mistake("crf_log_partition", like=logarithm_missing)
def partition_itself(unary, pairwise):
    return np.exp(reference.crf_log_partition(unary, pairwise))


@mistake("crf_log_partition", like=transition_before_first_word)
def pair_before_first_word(unary, pairwise):
    return reference.crf_log_partition(np.vstack([0 * unary[0], unary]), pairwise)


@mistake("crf_log_partition")
def overflow(unary, pairwise):
    """Small scores work, but large ones do not: exp overflows. Take out the largest term before
    every exp, and add it back after the logarithm."""
    return np.log(np.exp(reference.crf_log_partition(unary, pairwise)))


def _restarting_at_zero(values):
    return functools.reduce(lambda total, v: np.logaddexp(total, v) if total else v, values)


@mistake("crf_log_partition")
def zero_taken_for_nothing(unary, pairwise):
    """You are right until a score or a log probability is exactly 0, as happens if 0 stands for
    "nothing yet". It is the logarithm of 1, and counts like any other term. An empty sum has the
    logarithm minus infinity."""
    table = _trellis(unary, pairwise, lambda steps, axis: [*map(_restarting_at_zero, steps.T)])
    return _restarting_at_zero(table[-1])


@mistake("forward", like=zero_taken_for_nothing)
def certain_tag_lost(*hmm):
    return zero_taken_for_nothing(*_logs(*hmm))
