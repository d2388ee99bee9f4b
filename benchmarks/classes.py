"""Model-written classes for exercise1, made from a seed. No two submissions are the same."""

import random
from pathlib import Path

import nbformat

IMPORTS = """import numpy as np
from collections import Counter
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split"""

STANDARDIZE = [
    """def standardize(X_train, X_test):
    {a} = X_train.mean(axis=0)
    {b} = X_train.std(axis=0)
    {b}[np.ptp(X_train, axis=0) == 0] = 1.0
    return (X_train - {a}) / {b}, (X_test - {a}) / {b}""",
    """def standardize(X_train, X_test):
    {c}, {d} = X_train.copy(), X_test.copy()
    for j in range(X_train.shape[1]):
        {a} = X_train[:, j].mean()
        {b} = X_train[:, j].std(axis=0) if len(set(X_train[:, j])) > 1 else 1.0
        {c}[:, j] = (X_train[:, j] - {a}) / {b}
        {d}[:, j] = (X_test[:, j] - {a}) / {b}
    return {c}, {d}""",
]
DISTANCES = [
    """def minkowski_distances(A, B, p=2):
    {a} = np.abs(A[:, None, :] - B[None, :, :])
    return np.sum({a} ** p, axis=2) ** (1 / p)""",
    """def minkowski_distances(A, B, p=2):
    {b} = np.zeros((len(A), len(B)))
    for i, {c} in enumerate(A):
        {b}[i] = np.sum(np.abs(B - {c}) ** p, axis=1) ** (1 / p)
    return {b}""",
]
CLASSIFIER = """class KNNClassifier:
    def __init__(self, k=3, p=2):
        self.k, self.p = k, p

    def fit(self, X, y):
        self.{a}, self.{b} = X, y
        return self

    def predict(self, X):
        {c} = []
        for {d} in minkowski_distances(X, self.{a}, self.p):
            votes = self.{b}[np.argsort({d})[:self.k]]
            {c}.append(%s)
        return np.array({c})"""
VOTES = ["Counter(votes).most_common(1)[0][0]", "max(sorted(votes), key=list(votes).count)"]
DEMO = """iris = load_iris()
X_tr, X_te, y_tr, y_te = train_test_split(
    iris.data[:, 2:], iris.target, test_size=0.3, random_state={seed}, stratify=iris.target)
Z_tr, Z_te = standardize(X_tr, X_te)
print("accuracy", np.mean(KNNClassifier(k=3).fit(Z_tr, y_tr).predict(Z_te) == y_te))"""

SLIPS = [
    (".std(axis=0)", ".std(axis=0, ddof=1)"),
    (".std(axis=0)", ".var(axis=0)"),
    ("np.abs(", "np.array("),
    (" ** (1 / p)", ""),
    ("(1 / p)", "0.5"),
    ("[:self.k]", "[-self.k:]"),
    ("[:self.k]", "[:1]"),
    ("[:self.k]", "[1:self.k + 1]"),
    (", self.p):", "):"),
    ("        return self\n", "\n"),
]
WORDS = ["acc", "buf", "data", "item", "out", "part", "res", "rows", "tmp", "val", "vec", "work"]


def cells_of(number: int, seed: int) -> list[str]:
    """Imports, the three tasks and a demo. Odd-numbered students make one mistake."""
    rng = random.Random(f"{seed}/{number}")
    templates = [rng.choice(STANDARDIZE), rng.choice(DISTANCES), CLASSIFIER % rng.choice(VOTES)]
    tasks = []
    for template in templates:
        names = [f"{word}_{rng.choice(WORDS)}" for word in rng.sample(WORDS, 4)]
        tasks.append(template.format(**dict(zip("abcd", names, strict=True))))
    if number % 2:
        right, wrong = rng.choice(SLIPS)
        tasks = [task.replace(right, wrong) for task in tasks]
    return [IMPORTS, *tasks, DEMO.format(seed=number)]


def write_class(folder: Path, size: int, suffix: str, seed: int) -> Path:
    folder.mkdir(parents=True)
    for number in range(size):
        cells = cells_of(number, seed)
        path = folder / f"s{number:04}{suffix}"
        path.write_text(as_notebook(cells) if suffix == ".ipynb" else "\n\n\n".join(cells) + "\n")
    return folder


def as_notebook(cells: list[str]) -> str:
    return nbformat.v4.writes(
        nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    )
