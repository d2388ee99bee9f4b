"""Finds what would cost marks to every student who fills in a stub as it is written."""

import ast
from collections.abc import Iterator
from pathlib import Path

from grader.course import Exercise
from grader.course.answers import reference_files, task_modules
from grader.errors import CourseError
from grader.submission import syntax
from grader.submission.document import Document, read_document
from grader.submission.notebook import Unreadable


def stub_problems(exercise: Exercise) -> Iterator[str]:
    if exercise.assignment:  # its stub is cut out of its solution
        return
    solved = reference_files(exercise)
    for task in exercise.tasks:
        name = task_modules(exercise).get(task, exercise.stub.name)
        path = exercise.public / name
        if not path.is_file():
            yield f"{path}:1: this file is missing, and no module beside it defines {task}"
            continue
        stub = _read(path, path.read_bytes())
        reference = _read(exercise.reference, solved[name]) if name in solved else stub
        if not any(statement.usage.may_bind(task) for statement in stub.statements):
            yield f"{path}:1: it does not define {task}"
        elif task in stub.definitions and task in reference.definitions:
            wanted = _functions(reference.definitions[task].node)
            for name, given in _functions(stub.definitions[task].node).items():
                if name in wanted and not _accepts_calls_of(wanted[name].args, given.args):
                    here, there = ast.unparse(given.args), ast.unparse(wanted[name].args)
                    place = f"{path}:{given.lineno}"
                    yield f"{place}: {name} takes ({here}), but in the reference ({there})"


def _read(path: Path, content: bytes) -> Document:
    try:
        return read_document("code.py", content)
    except Unreadable as error:
        raise CourseError(f"{path}:1: {error}") from None


def _functions(node: ast.stmt) -> dict[str, ast.FunctionDef]:
    return {function.name: function for function in syntax.functions_of(node)}


def _accepts_calls_of(reference: ast.arguments, stub: ast.arguments) -> bool:
    """The reference may have optional parameters of its own, which no check passes."""
    required = [len(a.posonlyargs) + len(a.args) - len(a.defaults) for a in (reference, stub)]
    return bool(reference.vararg or stub.vararg) or required[0] == required[1]
