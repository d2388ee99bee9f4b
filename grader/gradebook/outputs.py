"""The files beside the gradebook. Each is written whole, and only when it would differ."""

import contextlib
import os
from collections.abc import Mapping

from grader.errors import GradeError
from grader.files import inside, write_whole
from grader.gradebook.book import Gradebook


class Outputs:
    """A stamp is a digest of all that a file was made from."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._written = book.outputs()
        self._wanted: set[str] = set()

    def keep(self, stamp: str, *paths: str) -> bool:
        """Whether all these files are there, and up to date."""
        self._wanted.update(paths)
        try:
            sizes = [os.stat(os.path.join(self._book.folder, path)).st_size for path in paths]
        except OSError:
            return False
        return [self._written.get(path) for path in paths] == [(stamp, size) for size in sizes]

    def write(self, stamp: str, files: Mapping[str, bytes]) -> None:
        """Commits first: no file ever shows what the gradebook does not hold."""
        for path in files:
            self._book.put_output(path, "", 0)
        self._book.commit()
        for path, content in files.items():
            self._replace(path, content)
            self._book.put_output(path, stamp, len(content))
            self._written[path] = (stamp, len(content))

    def _replace(self, name: str, content: bytes) -> None:
        path = inside(self._book.folder, name)
        try:
            write_whole(path, content)
        except OSError as error:
            raise GradeError(
                f"{path} cannot be written: {error.strerror}. The marks so far are in the "
                "gradebook. Mend that, then run the same command again."
            ) from None

    def sweep(self) -> None:
        """Remove what an earlier report wrote and this one has not kept. Other files stay."""
        unwanted = self._written.keys() - self._wanted
        for name in unwanted:
            path = inside(self._book.folder, name)
            path.unlink(missing_ok=True)
            del self._written[name]
            for parent in path.parents[: name.count("/")]:
                with contextlib.suppress(OSError):
                    parent.rmdir()
        self._book.drop_outputs(unwanted)
