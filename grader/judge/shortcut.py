"""When a notebook's definitions are tried alone, and when its demos have to run after all."""

import ast
import re

from grader.course import Exercise
from grader.judge.running.confined import ConfinedSession
from grader.result import Check, CheckStatus, Record
from grader.submission.document import Document
from grader.submission.program import Mode
from grader.submission.written import answers_in

FEW_DEMOS = 20  # statements; so few are run for the sake of their plots
_SLOW_LIBRARIES = r"(?m)^(from|import) .*\b(sklearn|scipy|pandas|seaborn|torch)\b"
# With these, code can use what a demo left behind without naming it, or hide that it is missing.
_LOOKS_AROUND = re.compile(
    r"(?<![.\w])(globals|vars|locals|eval|exec|sys|os|builtins|importlib|inspect|(has|get)attr)\b"
    r"|\b(open|load\w*|read\w*|\w*from(txt|file)|imread|Path|glob|__main__|__import__)\b"
    r"|\b(except|suppress)\b"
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
    if session.loading.halted or session.workspace.helpers():
        return True
    own = dependencies.of_tasks()
    if program.lost.keys() & dependencies.names or session.loading.mishaps.keys() & own:
        return True
    for index, mishap in session.loading.mishaps.items():
        usage = program.instructions[index].usage
        if usage.has_star or usage.names - dependencies.imported:
            return True
        lacks_a_library = mishap.raised and mishap.raised.builtin == "NameError"
        if not (dependencies.is_self_contained and (mishap.is_environmental or lacks_a_library)):
            return True
    return any(_LOOKS_AROUND.search(ast.unparse(program.instructions[n].node)) for n in own)


def _is_own_doing(check: Check) -> bool:
    if check.status is CheckStatus.ERROR:
        return bool(check.evidence and _OWN_ERRORS.match(check.evidence.error))
    return check.status in (CheckStatus.PASSED, CheckStatus.FAILED)
