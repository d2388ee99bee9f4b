"""Lists and loops in log space, with a print left in. The last of tied tags wins."""

import math


def log(p):
    return math.log(p) if p > 0 else -math.inf


def log_sum(terms):
    top = max(terms)
    return top if top == -math.inf else top + math.log(sum(math.exp(a - top) for a in terms))


def estimate_hmm(sentences, tags, n_tags, n_words, alpha=1.0):
    first = [alpha] * n_tags
    follows = [[alpha] * n_tags for _ in range(n_tags)]
    shows = [[alpha] * n_words for _ in range(n_tags)]
    for s in range(len(sentences)):
        for t in range(len(sentences[s])):
            shows[tags[s][t]][sentences[s][t]] += 1
            row = follows[tags[s][t - 1]] if t else first
            row[tags[s][t]] += 1

    def shares(row):
        return [count / sum(row) for count in row]

    return [shares(first), list(map(shares, follows)), list(map(shares, shows))]


def forward(start, transition, emission, words):
    states = range(len(start))
    f = [log(start[j]) + log(emission[j][words[0]]) for j in states]
    for w in words[1:]:
        f = [
            log_sum([f[i] + log(transition[i][j]) for i in states]) + log(emission[j][w])
            for j in states
        ]
        print(f)
    return log_sum(f)


def viterbi(start, transition, emission, words):
    states = range(len(start))
    paths = [(log(start[j] * emission[j][words[0]]), [j]) for j in states]
    for w in words[1:]:
        longer = []
        for j in states:
            score, i = max((paths[i][0] + log(transition[i][j]), i) for i in states)
            longer.append((score + log(emission[j][w]), paths[i][1] + [j]))
        paths = longer
    return max(paths)[1]


def crf_score(unary, pairwise, tags):
    total = unary[0][tags[0]]
    for t in range(1, len(tags)):
        total += pairwise[tags[t - 1]][tags[t]] + unary[t][tags[t]]
    return total


def crf_log_partition(unary, pairwise):
    states = range(len(pairwise))
    g = list(unary[0])
    for t in range(1, len(unary)):
        g = [log_sum([g[i] + pairwise[i][j] + unary[t][j] for i in states]) for j in states]
    return log_sum(g)
