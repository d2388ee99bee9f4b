"""Imports run one way, and the engine knows no exercise by name."""

import ast
import re

from support import ROOT

ORDER = """
    errors version locations digest result course intake checks sandbox judge gradebook similarity
    reports exports desk authoring ci batch cli __main__ __init__
"""
LEVEL = {name: level for level, name in enumerate(ORDER.split())}
SOURCES = sorted((ROOT / "grader").rglob("*.py"))


def test_no_package_imports_a_later_one():
    upward = []
    for path in SOURCES:
        own = path.relative_to(ROOT / "grader").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            found = re.match(r"grader\.(\w+)", getattr(node, "module", None) or "")
            if found and LEVEL[found[1]] > LEVEL[own]:
                upward.append(f"{path.relative_to(ROOT)} imports {node.module}")
    assert upward == []


def test_no_code_depends_on_an_exercises_name():
    for path in SOURCES:
        constants = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        words = [node.value for node in constants if isinstance(node, ast.Constant)]
        assert not [w for w in words if re.fullmatch(r"exercise\d+", str(w))], path
