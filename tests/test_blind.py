"""The blind submissions keep their verdicts, and no mistake among them gets a wrong name."""

from collections import defaultdict

import pytest
from support import ROOT
from verdicts import findings

SETS = sorted(ROOT.glob("benchmarks/blind/*/*.toml"))
# The wrong answers that docs/benchmarks.md lists as wrong verdicts.
KNOWN = {
    "hard/exercise1": ["Columns with deviation under 1e-8", "One-pass variance"],
    "hard/exercise2": ["Output takes dtype of y"],
    "hard/exercise5": ["Naive swap shuffle", "Returns key as string"],
    "hard/exercise6": ["size 0 means n"],
    "ordinary/exercise4": ["No brackets"],
}
NAMED = {
    "hard": [22, 19, 20, 19, 23, 27, 21],
    "ordinary": [30, 30, 30, 30, 30, 30, 30, 10, 13, 14, 12, 12, 12, 12, 10, 11],
}


@pytest.mark.parametrize("file", SETS, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_verdicts_and_names(grader, file):
    found = defaultdict(list)
    for kind, why in findings(grader, file):
        found[kind].append(why)
    known = KNOWN.get(f"{file.parent.name}/{file.stem}", [])
    assert len(found["wrong verdicts"]) == len(known), found["wrong verdicts"]
    assert all(map(str.__contains__, found["wrong verdicts"], known))
    assert found["misnamed"] == []
    assert len(found["named"]) >= NAMED[file.parent.name][int(file.stem[len("exercise") :]) - 1]
