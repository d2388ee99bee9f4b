"""One writer to an output folder at a time."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from grader.errors import GradeError


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """SQLite's own lock, on an empty file: it works on every system and dies with its holder."""
    with closing(sqlite3.connect(folder / ".lock", timeout=0.2)) as lock:
        if not _acquire(lock, folder):
            print(f"Waiting for another command that is writing to {folder}.", file=sys.stderr)
            while not _acquire(lock, folder):
                pass
        yield


def _acquire(lock: sqlite3.Connection, folder: Path) -> bool:
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise GradeError(f"{folder} cannot be locked: {error}.") from None
        return False
    return True
