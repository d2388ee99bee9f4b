"""Finds the marks that the machine, and not the student, may have cost."""

import ast
import functools
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import PurePosixPath

from grader.errors import SandboxError
from grader.judge.marking import TaskMarks
from grader.judge.running.confined import FULL_DISK, ConfinedSession
from grader.judge.running.workspace import Workspace
from grader.result import CheckStatus, Record
from grader.sandbox.control.libraries import find_library
from grader.submission.dependencies import read_by
from grader.submission.document import Statement, read_module
from grader.submission.files import Submission
from grader.submission.magics import magic_of
from grader.submission.names import usage_of
from grader.submission.program import Program

HELD = "Your code imports a library that is not installed here, and that may have cost points."
LEAST_FREE_MB = 1
_ANY = "*"  # stands for names that cannot be told, such as those of `import *`
_MODULE = re.compile(r"[A-Za-z]\w{0,39}(\.\w{1,40}){0,8}", re.ASCII)


def note_doubts(record: Record, session: ConfinedSession, marks: Iterable[TaskMarks]) -> None:
    """Lists timeouts and missing libraries. Raises `SandboxError` if the machine is at fault."""
    loading, failing = session.loading, [task for task in marks if task.failures]
    record.staff.timeouts = [task.name for task in failing if task.has(CheckStatus.TIMEOUT)]
    record.staff.timeouts += [str(loading.place_of(index)) for index in loading.timeouts()]
    if failing and session.launcher.is_short_of_room(LEAST_FREE_MB):
        raise SandboxError(FULL_DISK)
    lost_before = functools.cache(functools.partial(_lost_names, session))
    culprits: set[str] = set()
    for task in failing:
        end = max(session.statements_before(failure.check) for failure in task.failures)
        culprits.update(_behind(task, lost_before(end), session))
    for module in sorted(filter(_MODULE.fullmatch, culprits))[:10]:
        if find_library(module):
            _require_readable(module, session)
        elif (library := _absent_part(module)) and library not in record.staff.missing_libraries:
            record.staff.missing_libraries.append(library)
            record.result.held = HELD


def _lost_names(session: ConfinedSession, end: int) -> dict[str, set[str]]:
    """Each name that failed imports kept from being set, with the modules of those imports."""
    lost: dict[str, set[str]] = {}
    earlier: set[str] = set()
    notebooks = {PurePosixPath(p).stem for p in session.workspace.files if p.endswith(".ipynb")}
    in_functions = _imported_in_functions(session.program) if session.loading.mishaps else set()
    for index, mishap in sorted(session.loading.mishaps.items()):
        if index >= end:
            break
        statement = session.program.instructions[index]
        usage, magic = statement.usage, magic_of(statement.node)
        modules = set(mishap.failed_imports) - notebooks
        modules -= set() if mishap.raised else {"google.colab"}  # it only asked where it runs
        earlier |= modules
        # A library can also teach Python to import notebooks, or teach IPython a magic.
        if notebooks & set(mishap.failed_imports) or (
            mishap.raised and mishap.raised.name == "UsageError"
        ):
            modules |= earlier
        if mishap.raised and (name := _unknown_name(mishap.raised.text)):
            modules |= lost.get(name) or lost.get(_ANY, set())
        names = usage.binds | usage.stores | set(magic.line.split() if magic else ())
        names |= {name for name, _ in usage.calls} - session.loading.dependencies.imported
        # An import may have failed in a helper module, a magic, or a function that sets names.
        unseen = {name.partition(".")[0] for name in mishap.failed_imports} - in_functions
        if usage.has_star or unseen - _imported_in([statement]):
            names.add(_ANY)
        for name in names if modules else ():
            lost.setdefault(name, set()).update(modules)
    return lost


def _imported_in_functions(program: Program) -> set[str]:
    """Nothing, if one of them may set a global name."""
    functions = [each for each in program.instructions if each.is_definition]
    sets_names = any(f.usage.binds_later or "globals" in f.usage.names for f in functions)
    return set() if sets_names else _imported_in(functions)


def _imported_in(statements: Iterable[Statement]) -> set[str]:
    parts = [part for statement in statements for part in statement.parts]
    named = [part.name for part in parts if isinstance(part, ast.alias)]
    named += [part.module or "" for part in parts if isinstance(part, ast.ImportFrom)]
    return {name.partition(".")[0] for name in named}


def _unknown_name(error: str) -> str:
    found = re.match(
        r"(?:cannot import )?name '(\w+)'|module '\S+' has no attribute '(\w+)'", error
    )
    return found[1] or found[2] if found else ""


def _behind(task: TaskMarks, lost: dict[str, set[str]], session: ConfinedSession) -> Iterator[str]:
    """The modules without which this task may have failed."""
    for failure in task.failures:
        yield from failure.failed_imports
        name = _unknown_name(failure.raised.text) if failure.raised else ""
        if name or (failure.call is None and not session.program.is_unwritten(task.name)):
            yield from lost.get(name or task.name) or lost.get(_ANY, set())
    # A table that was never filled, or a flag, may give wrong values with no error at all.
    instructions = session.program.instructions
    for name in read_by(instructions, task.name) & lost.keys() if lost else ():
        if not any(_replaces(statement.node, name) for statement in instructions):
            yield from lost[name]


def _replaces(node: ast.stmt, name: str) -> bool:
    """Whether `except` or `else` gives it a stand-in, which is the student's to get right."""
    otherwise = [*node.orelse] if isinstance(node, ast.If) else []
    otherwise += [part for handler in getattr(node, "handlers", ()) for part in handler.body]
    return any(
        name in usage_of(part).binds and not isinstance(getattr(part, "value", None), ast.Constant)
        for part in otherwise
    )


def _absent_part(module: str) -> str:
    """What to install for this module. Nothing, if its library is there but has no such module."""
    top, *rest = module.split(".")
    if top in sys.builtin_module_names or top == "grader":
        return ""
    spec = find_library(top)
    if top == "google" or (spec and spec.origin is None):  # a prefix that several libraries share
        return ".".join([top, *rest[:1]]) if not find_library(".".join([top, *rest[:1]])) else ""
    return "" if spec else top


def _require_readable(module: str, session: ConfinedSession) -> None:
    """Imports it in a process without any student code."""
    program = Program(read_module("trial.py", f"import {module}".encode()))
    workspace = Workspace(session.workspace.exercise, program, Submission(student=""), {})
    with closing(ConfinedSession(session.launcher, workspace, must_confine=False)) as trial:
        trial.load()
    if program.notes:
        cause = program.notes[0].message
        raise SandboxError(f"{module} is installed, but cannot be imported in the sandbox: {cause}")
