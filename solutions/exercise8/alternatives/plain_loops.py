"""Lists and loops, with a print left in."""

import statistics


def accuracy(model, X, y, rows):
    predicted = model.predict([list(X[i]) for i in rows])
    return sum(1 for i, label in zip(rows, predicted, strict=True) if label == y[i]) / len(rows)


def learning_curve(make_model, X, y, folds, sizes):
    seen, unseen = [], []
    for size in sizes:
        seen.append([])
        unseen.append([])
        for train, test in folds:
            rows = [train[i] for i in range(size)]
            model = make_model()
            model.fit([list(X[i]) for i in rows], [y[i] for i in rows])
            seen[-1].append(accuracy(model, X, y, rows))
            unseen[-1].append(accuracy(model, X, y, test))
        print(size, seen[-1], unseen[-1])
    return [seen, unseen]


def mean_and_spread(scores):
    rows = [[float(score) for score in row] for row in scores]
    return [statistics.mean(row) for row in rows], [statistics.pstdev(row) for row in rows]


def midpoint_and_gap(train_scores, val_scores):
    top, bottom = mean_and_spread(train_scores)[0][-1], mean_and_spread(val_scores)[0][-1]
    return bottom + (top - bottom) / 2, top - bottom


def diagnose(midpoint, gap, target=0.9, max_gap=0.05):
    faults = []
    if target - midpoint > 0:
        faults.append("high bias")
    if gap - max_gap > 0:
        faults.append("high variance")
    if len(faults) == 2:
        return "both"
    return faults[0] if faults else "neither"


def remedies(diagnosis, actions):
    free = ["more rows", "bagging"]
    looser = ["more features", "less regularisation", "richer model"]
    if diagnosis == "high bias":
        return [action for action in actions if action in looser]
    if diagnosis == "high variance":
        return [action for action in actions if action not in looser]
    return [action for action in actions if diagnosis == "both" and action in free]
