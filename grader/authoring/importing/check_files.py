"""Gives each converted check its points, and writes test_public.py and test_hidden.py."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction

from grader.authoring.importing.assignment import Test
from grader.authoring.importing.translate import ConvertedCheck
from grader.authoring.importing.verdicts import spelled

_NAMES_BY_MODULE = {
    "copy": ("deepcopy",),
    "pathlib": ("Path",),
    "grader": ("points",),
    "grader.checks.converted": (
        "award",
        "expect_printed",
        "expect_same",
        "expect_shown",
        "expect_unchanged",
        "notebook_cell",
    ),
}


@dataclass
class CheckFunction:
    """One test function in test_public.py or test_hidden.py."""

    name: str
    title: str
    task: str
    points: Fraction
    hidden: bool
    body: list[ast.stmt]
    tests: list[Test]  # the source tests that it replaces
    on_failure: str = ""


def entries_for(checks: list[ConvertedCheck], unpaid: Collection[Test]) -> list[CheckFunction]:
    """Builds the test functions. Those for `unpaid` tests give feedback but are worth 0."""
    entries: list[CheckFunction] = []
    together: dict[str, list[CheckFunction]] = {}
    for check in checks:
        test = check.test
        is_paid = not (test in unpaid or test.all_or_nothing)
        title = test.label if test.is_counted else f"{test.label}, visible part"
        name = _unused_name(test.label, entries)
        points = test.points if is_paid else Fraction(0)
        entry = CheckFunction(name, title, check.task, points, check.hidden, check.body, [test])
        entry.on_failure = test.on_failure
        entries.append(entry)
        if test.all_or_nothing and test not in unpaid:
            together.setdefault(test.question, []).append(entry)
    for question, members in together.items():
        hidden = any(member.hidden for member in members)
        calls = [f"{'public.' * (hidden and not m.hidden)}{m.name}(student)" for m in members]
        tests = [member.tests[0] for member in members]
        points = sum((test.points for test in tests), Fraction(0))
        name, title = _unused_name(f"{question}_all", entries), f"{question}: every test passes"
        body = ast.parse("\n".join(calls)).body
        entries.append(CheckFunction(name, title, members[-1].task, points, hidden, body, tests))
    return entries


def _unused_name(label: str, entries: list[CheckFunction]) -> str:
    name = "test_" + re.sub(r"\W", "_", label, flags=re.ASCII).removeprefix("test_")
    while any(entry.name == name for entry in entries):
        name += "_whole"
    return name


def file_of(entries: list[CheckFunction]) -> str:
    functions = "\n\n\n".join(map(_function, entries))
    used = {node.id for node in ast.walk(ast.parse(functions)) if isinstance(node, ast.Name)}
    return "\n".join(_imports(used)) + f"\n\n\n{functions}\n" if entries else ""


def _imports(used: set[str]) -> Iterator[str]:
    for module, names in _NAMES_BY_MODULE.items():
        if wanted := [name for name in names if name in used]:
            yield f"from {module} import {', '.join(wanted)}"
    if "public" in used:
        yield "\nfrom . import test_public as public"


def _function(entry: CheckFunction) -> str:
    names = {n.id for node in entry.body for n in ast.walk(node) if isinstance(n, ast.Name)}
    fixtures = "student, reference" if "reference" in names else "student"
    message = repr(entry.on_failure) if entry.on_failure and not entry.hidden else ""
    (function,) = ast.parse(
        f"@points({entry.task!r}, {spelled(entry.points)})\n"
        f"@notebook_cell({message})\n"
        f"def {entry.name}({fixtures}): pass"
    ).body
    assert isinstance(function, ast.FunctionDef)
    advice = " ".join(entry.on_failure.split()) if entry.hidden else ""
    docstring = f"{' '.join(entry.title.split()) or entry.name}\n    {advice}".strip()
    function.body = [ast.Expr(ast.Constant(docstring)), *entry.body]
    return ast.unparse(function)
