"""Works out what each name under `forbidden` stands for."""

import builtins
import pkgutil
import re
import sys
from importlib.util import find_spec
from types import ModuleType
from typing import NamedTuple

from grader.course.layout import Exercise
from grader.course.requirements import modules_of
from grader.errors import CourseError

_PUBLIC = re.compile(r"[^\W\d_]\w*(\.[^\W\d_]\w*)*")


class Bans(NamedTuple):
    libraries: tuple[str, ...]  # whole packages: any call counts, whoever makes it for the task
    calls: tuple[str, ...]  # modules, functions and builtins: the student's own calls count


def bans_of(exercise: Exercise) -> Bans:
    """Raises `CourseError` for a name that matches nothing.

    A handout passes over such a name: a student need not install a library in order not to use it.
    """
    libraries, calls = list[str](), list[str]()
    for name in exercise.rules.forbidden:
        if not (found := _meanings(name)) and not exercise.is_handed_out:
            raise CourseError(
                f"{exercise.place_of(name)}: `forbidden` names {name!r}, which is no installed "
                "distribution, module, function or builtin. Correct it, install it or remove it."
            )
        for meaning in found:
            # Every library calls NumPy and the standard library, and so does the grader.
            is_whole = "." not in meaning and meaning not in (*sys.stdlib_module_names, "numpy")
            (libraries if is_whole else calls).append(meaning)
    return Bans(tuple(libraries), tuple(calls))


def _meanings(name: str) -> list[str]:
    if _PUBLIC.fullmatch(name):
        path = f"builtins.{name}" if hasattr(builtins, name.partition(".")[0]) else name
        if _exists(path):
            return [path]
    return modules_of(name)


def _exists(path: str) -> bool:
    if "." not in path:
        spec = find_spec(path)
        return spec is not None and spec.origin is not None  # any folder is a namespace package
    try:
        value = pkgutil.resolve_name(path)
    except (ImportError, AttributeError):
        return False
    return callable(value) or isinstance(value, ModuleType)
