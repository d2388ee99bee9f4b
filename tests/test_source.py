"""Rules for the source that import-linter does not hold."""

import ast
import re
from collections import Counter

from support import ROOT

SOURCES = sorted((ROOT / "grader").rglob("*.py"))


def test_no_two_classes_share_a_name():
    text = "".join(path.read_text(encoding="utf-8") for path in SOURCES)
    names = Counter(re.findall(r"^class ([A-Z]\w*)", text, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_code_depends_on_an_exercises_name():
    for path in SOURCES:
        constants = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        words = [node.value for node in constants if isinstance(node, ast.Constant)]
        assert not [w for w in words if re.fullmatch(r"exercise\d+", str(w))], path
