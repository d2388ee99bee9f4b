import numpy as np

# What each action does to (bias, variance).
EFFECTS = {
    "more rows": ("same", "lower"),
    "bagging": ("same", "lower"),
    "fewer features": ("higher", "lower"),
    "more regularisation": ("higher", "lower"),
    "simpler model": ("higher", "lower"),
    "more features": ("lower", "higher"),
    "less regularisation": ("lower", "higher"),
    "richer model": ("lower", "higher"),
}


def learning_curve(make_model, X, y, folds, sizes):
    train_scores, val_scores = np.empty((2, len(sizes), len(folds)))
    for i, size in enumerate(sizes):
        for j, (train, test) in enumerate(folds):
            rows = train[:size]
            model = make_model().fit(X[rows], y[rows])
            train_scores[i, j] = np.mean(model.predict(X[rows]) == y[rows])
            val_scores[i, j] = np.mean(model.predict(X[test]) == y[test])
    return train_scores, val_scores


def mean_and_spread(scores):
    return np.mean(scores, axis=1), np.std(scores, axis=1)


def midpoint_and_gap(train_scores, val_scores):
    train, val = np.mean(train_scores[-1]), np.mean(val_scores[-1])
    return (train + val) / 2, train - val


def diagnose(midpoint, gap, target=0.9, max_gap=0.05):
    if midpoint < target:
        return "both" if gap > max_gap else "high bias"
    return "high variance" if gap > max_gap else "neither"


def remedies(diagnosis, actions):
    is_high = [diagnosis in (fault, "both") for fault in ("high bias", "high variance")]
    helpful = []
    for action in actions:
        effects = [effect for effect, high in zip(EFFECTS[action], is_high, strict=True) if high]
        if "lower" in effects and "higher" not in effects:
            helpful.append(action)
    return helpful
