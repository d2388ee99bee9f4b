"""Imports a course's trusted code: checks, probes, pictures, references and mistakes."""

import hashlib
import io
import os
import random
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from grader.course.data_folder import DataFolder
from grader.course.layout import Exercise
from grader.errors import CourseError

_PREFIX = "_exercise_"


class _FromSource(SourceFileLoader):
    """Cached bytecode is trusted by time and size, which a quick edit can leave unchanged."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class _Finder:
    """Stands before pytest's own import hook, which would cache and rewrite the checks."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        for folder in (path or ()) if name.startswith(_PREFIX) else ():
            file = Path(folder, f"{name.rpartition('.')[2]}.py")
            if file.is_file():
                # The stubs for 3.15 ask for a `load_module`, which that version has dropped.
                loader: Any = _FromSource(name, str(file))
                return spec_from_file_location(name, file, loader=loader)
        return None


def _package_name(exercise: Exercise) -> str:
    return _PREFIX + hashlib.sha256(bytes(exercise.public)).hexdigest()[:12]


def _package(exercise: Exercise) -> ModuleType:
    name = _package_name(exercise)
    if name not in sys.modules:
        package = sys.modules[name] = ModuleType(name)
        folders = (exercise.private, exercise.public, exercise.course.common_mistakes.parent)
        package.__path__ = [str(folder) for folder in folders]
        vars(package)["__data_folder__"] = DataFolder(exercise)
    return sys.modules[name]


def data_folder_of(exercise: Exercise) -> DataFolder:
    data_folder: DataFolder = _package(exercise).__data_folder__
    return data_folder


def exercise_of(module: str) -> Exercise:
    """The one that a module of the course belongs to."""
    data_folder: DataFolder = sys.modules[module.partition(".")[0]].__data_folder__
    return data_folder.exercise


def load_module(exercise: Exercise, path: Path) -> ModuleType:
    """An exercise's two folders form one package, so `from . import reference` works in both."""
    name = f"{_package(exercise).__name__}.{path.stem}"
    if name in sys.modules:
        return sys.modules[name]
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    if not path.is_file():
        raise CourseError(f"{path}: this file is missing.")
    try:
        with data_folder_of(exercise).entered(), _as_in_the_sandbox():
            return import_module(name)
    except (Exception, SystemExit) as error:
        raise course_error(exercise, error, path) from error


def add_module(exercise: Exercise, name: str, run: Callable[[ModuleType], None]) -> ModuleType:
    """Adds to the exercise's package a module that is no file."""
    package = _package(exercise)
    module = sys.modules[f"{package.__name__}.{name}"] = ModuleType(f"{package.__name__}.{name}")
    setattr(package, name, module)
    try:
        with data_folder_of(exercise).entered(), _as_in_the_sandbox():
            run(module)
    except (Exception, SystemExit) as error:
        raise course_error(exercise, error, exercise.reference) from error
    return module


@contextmanager
def _as_in_the_sandbox() -> Iterator[None]:
    """Without a screen or a keyboard, so that a reference's variables come out the same in both."""
    os.environ.setdefault("MPLBACKEND", "agg")
    keyboard, sys.stdin = sys.stdin, io.StringIO()
    try:
        with seeded():
            yield
    except EOFError as error:
        advice = 'put what reads the keyboard under `if __name__ == "__main__":`'
        raise EOFError(f"{error}; {advice}").with_traceback(error.__traceback__) from None
    finally:
        sys.stdin = keyboard


@contextmanager
def seeded() -> Iterator[None]:
    import numpy as np

    states = random.getstate(), np.random.get_state()  # a student's live notebook shares them
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def forget_modules(exercise: Exercise) -> None:
    """The next import reads the files again."""
    name = _package_name(exercise)
    for loaded in [key for key in sys.modules if key.partition(".")[0] == name]:
        del sys.modules[loaded]


def course_error(exercise: Exercise, error: BaseException, fallback: Path) -> CourseError:
    """Names the innermost line of the course's own files that the error passed through."""
    place, common = f"{fallback}:1", exercise.course.common_mistakes
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = Path(frame.f_code.co_filename)
        if file.parent in (exercise.public, exercise.private) or file == common:
            place = f"{frame.f_code.co_filename}:{line}"
    if isinstance(error, SyntaxError) and error.filename:
        return CourseError(f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}")
    return CourseError(f"{place}: {type(error).__name__}: {error}")
