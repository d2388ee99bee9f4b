"""Imports a course's trusted code: checks, probes, pictures, references and mistakes."""

import hashlib
import sys
import traceback
from importlib import import_module
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from grader.course.layout import Exercise
from grader.errors import CourseError


class _FromSource(SourceFileLoader):
    """Cached bytecode is trusted by time and size, which a quick edit can leave unchanged."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


def _package_name(exercise: Exercise) -> str:
    return "_exercise_" + hashlib.sha256(bytes(exercise.public)).hexdigest()[:12]


def load_module(exercise: Exercise, path: Path) -> ModuleType:
    """An exercise's two folders form one package, so `from . import reference` works in both."""
    name = _package_name(exercise)
    if name not in sys.modules:
        package = sys.modules[name] = ModuleType(name)
        package.__path__ = [str(exercise.private), str(exercise.public)]
        for folder in package.__path__:
            sys.path_importer_cache[folder] = FileFinder(folder, (_FromSource, [".py"]))
    if not path.is_file():
        raise CourseError(f"{path}: this file is missing.")
    try:
        return import_module(f"{name}.{path.stem}")
    except (Exception, SystemExit) as error:
        raise course_error(exercise, error, path) from error


def forget_modules(exercise: Exercise) -> None:
    """The next import reads the files again."""
    name = _package_name(exercise)
    for loaded in [key for key in sys.modules if key.partition(".")[0] == name]:
        del sys.modules[loaded]


def course_error(exercise: Exercise, error: BaseException, fallback: Path) -> CourseError:
    """Names the innermost line of the course's own files that the error passed through."""
    place = f"{fallback}:1"
    for frame, line in traceback.walk_tb(error.__traceback__):
        if Path(frame.f_code.co_filename).parent in (exercise.public, exercise.private):
            place = f"{frame.f_code.co_filename}:{line}"
    if isinstance(error, SyntaxError) and error.filename:
        return CourseError(f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}")
    return CourseError(f"{place}: {type(error).__name__}: {error}")
