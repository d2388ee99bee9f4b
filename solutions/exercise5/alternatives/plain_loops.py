"""Lists and loops: a shuffle written out, dealt like cards, and one prediction at a time."""


def shuffled(n, rng):
    rows = list(range(n))
    for i in range(n - 1, 0, -1):
        j = int(rng.integers(0, i + 1))
        rows[i], rows[j] = rows[j], rows[i]
    return rows


def holdout_split(n, n_test, rng):
    test = shuffled(n, rng)[:n_test]
    return [i for i in range(n) if i not in test], test


def kfold_indices(n, k, rng=None):
    if k < 2 or k > n:
        raise ValueError("bad k")
    rows = list(range(n)) if rng is None else shuffled(n, rng)
    folds = []
    for fold in range(k):
        test = rows[fold::k]
        print("fold", fold, test)
        folds.append([[i for i in rows if i not in test], test])
    return folds


def cross_val_scores(make_model, X, y, folds):
    scores = []
    for train, test in folds:
        model = make_model()
        model.fit([list(X[i]) for i in train], [y[i] for i in train])
        right = 0
        for i in test:
            if model.predict([list(X[i])])[0] == y[i]:
                right += 1
        scores.append(right / len(test))
    return scores


def select_model(candidates, X, y, folds):
    best_name, best = None, -1
    for name in candidates:
        scores = cross_val_scores(candidates[name], X, y, folds)
        if sum(scores) / len(scores) >= best:
            best_name, best = name, sum(scores) / len(scores)
    return best_name
