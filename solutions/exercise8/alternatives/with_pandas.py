"""Frames in, frames out."""

import pandas as pd

TABLE = pd.DataFrame(
    {"bias": [0, 0, 1, 1, 1, -1, -1, -1], "variance": [-1] * 5 + [1] * 3},
    index=[
        *("more rows", "bagging", "fewer features", "more regularisation", "simpler model"),
        *("more features", "less regularisation", "richer model"),
    ],
)


def learning_curve(make_model, X, y, folds, sizes):
    frame, labels = pd.DataFrame(X), pd.Series(y)
    seen, unseen = {}, {}
    for number, (train, test) in enumerate(folds):
        seen[number], unseen[number] = [], []
        for size in sizes:
            part, answers = frame.iloc[train].head(size), labels.iloc[train].head(size)
            model = make_model().fit(part, answers)
            seen[number].append((answers == model.predict(part)).mean())
            unseen[number].append((labels.iloc[test] == model.predict(frame.iloc[test])).mean())
    return pd.DataFrame(seen, index=sizes), pd.DataFrame(unseen, index=sizes)


def mean_and_spread(scores):
    frame = pd.DataFrame(scores)
    return frame.mean(axis="columns"), frame.std(axis="columns", ddof=0)


def midpoint_and_gap(train_scores, val_scores):
    ends = pd.DataFrame({"train": train_scores[-1], "val": val_scores[-1]}).mean()
    return pd.Series({"midpoint": ends.mean(), "gap": ends["train"] - ends["val"]})


def diagnose(midpoint, gap, target=0.9, max_gap=0.05):
    names = pd.Series(["neither", "high bias", "high variance", "both"])
    return names[(midpoint < target) + 2 * (gap > max_gap)]


def remedies(diagnosis, actions):
    high = [name for name in TABLE if name in diagnosis or diagnosis == "both"]
    effects = TABLE.loc[actions, high]
    return effects.index[(effects < 0).any(axis=1) & (effects <= 0).all(axis=1)]
