"""When a notebook's definitions are tried alone, and when its demos have to run after all."""

import ast
import re
from collections.abc import Sequence

from grader.course import Exercise
from grader.judge.running.confined import ConfinedSession
from grader.result import Check, CheckStatus, Record
from grader.submission.document import Document, Statement
from grader.submission.program import Mode
from grader.submission.written import answers_in

FEW_DEMOS = 20  # statements; so few are run for the sake of their plots
_SLOW_LIBRARIES = r"(?m)^(from|import) .*\b(sklearn|scipy|pandas|seaborn|torch)\b"
# With these, code can use what a demo left behind without naming it, or hide that it is missing.
_LOOKS_AROUND = re.compile(
    r"(?<![.\w])(globals|vars|locals|eval|exec|sys|os|builtins|importlib|inspect|(has|get)attr)\b"
    r"|\b(open|load\w*|read\w*|\w*from(txt|file)|imread|Path|glob|__main__|__import__)\b"
    r"|\b(except|suppress|__subclasses__|rcParams|options|get_\w+|geterr|getcontext)\b"
)
_OWN_ERRORS = re.compile(r"(Value|Index|ZeroDivision)Error|\w+Error: .*'NoneType' object")


def first_mode(document: Document, exercise: Exercise) -> Mode:
    defined = {name for name, statement in document.definitions.items() if statement.is_definition}
    if exercise.assignment or not document.is_notebook or not defined >= exercise.tasks.keys():
        return Mode()
    demos = sum(not (each.is_definition or each.is_import) for each in document.statements)
    draws = document.mentions("matplotlib")
    is_slow = demos > FEW_DEMOS if draws else document.mentions(_SLOW_LIBRARIES)
    answers = (cell for cells in answers_in(exercise, document.cells).values() for cell in cells)
    has_figure_to_mark = any(cell.kind == "code" and not cell.images for cell in answers)
    return Mode(only_needed=is_slow and not has_figure_to_mark)


def may_miss_demos(session: ConfinedSession, record: Record) -> bool:
    """False only if each failure is the task's own, in code that reads nothing but its names."""
    program, dependencies = session.program, session.loading.dependencies
    written = (task for task in record.result.tasks if not program.is_unwritten(task.name))
    checks = (record.staff.hidden.get(c.id, c) for task in written for c in task.checks)
    if not all(map(_is_own_doing, checks)):
        return True
    if session.loading.halted or session.workspace.helpers() or not dependencies.is_self_contained:
        return True
    own = dependencies.of_tasks()
    if program.lost.keys() & dependencies.names or session.loading.mishaps.keys() & own:
        return True
    for index, mishap in session.loading.mishaps.items():
        usage = program.instructions[index].usage
        if usage.has_star or usage.names - dependencies.imported:
            return True
        lacks_a_library = mishap.raised and mishap.raised.builtin == "NameError"
        if not (mishap.is_environmental or lacks_a_library):
            return True
    if any(_LOOKS_AROUND.search(ast.unparse(program.instructions[n].node)) for n in own):
        return True
    return _may_be_cut_off(program.instructions, own, dependencies.spare)


def _may_be_cut_off(statements: Sequence[Statement], own: list[int], spare: set[int]) -> bool:
    """Whether a demo that failed, and so ended its cell, would keep a task from being changed."""
    bound, seen = set[str](), set[str]()
    for index in own:
        statement, code = statements[index], ast.unparse(statements[index].node)
        changes = statement.usage.stores or (statement.usage.binds & bound and code not in seen)
        before = (statements[n] for n in spare if n < index)
        if changes and any(each.cell is statement.cell and not each.is_import for each in before):
            return True
        bound |= statement.usage.binds
        seen.add(code)
    return False


def _is_own_doing(check: Check) -> bool:
    if check.status is CheckStatus.ERROR:
        return bool(check.evidence and _OWN_ERRORS.match(check.evidence.error))
    return check.status in (CheckStatus.PASSED, CheckStatus.FAILED)
