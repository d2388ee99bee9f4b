"""Gives a course's own code what a submission has: the exercise's data files, beside it."""

import contextlib
import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from grader.course.layout import Exercise
from grader.files import write_tree


class DataFolder:
    """A copy, so that a reference that saves its results cannot leave them in `exercises/`."""

    def __init__(self, exercise: Exercise) -> None:
        files = exercise.read_data()
        self._folder = tempfile.TemporaryDirectory(prefix="grade-data-") if files else None
        if self._folder:
            write_tree(Path(self._folder.name), files)

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """What is printed inside is dropped: standard output belongs to the Result."""
        with contextlib.redirect_stdout(io.StringIO()):
            if self._folder is None:
                yield
            else:
                with contextlib.chdir(self._folder.name), _importable(self._folder.name):
                    yield


@contextlib.contextmanager
def _importable(folder: str) -> Iterator[None]:
    """Last on the path, so that no file here can stand in for a library of the judge."""
    before = set(sys.modules)
    sys.path.append(folder)
    try:
        yield
    finally:
        sys.path.remove(folder)
        for name in sys.modules.keys() - before:  # another exercise may use the same name
            if str(vars(sys.modules[name]).get("__file__")).startswith(folder):
                del sys.modules[name]
