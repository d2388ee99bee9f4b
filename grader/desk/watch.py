"""Notices when work is saved.

It compares what the paths hold now with what they held, so an editor that saves by renaming, a
network drive and a container's shared folder all behave as a plain write does.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.errors import UsageError
from grader.intake.submission import Submission

INTERVAL = 0.02  # seconds between looks, and the quiet that shows a save to be complete
GRACE = 1  # seconds for a file that is gone or empty to come back, as it does within a save


class _Stamp(NamedTuple):
    inode: int
    size: int
    modified: int


_Stamps = dict[str, _Stamp]


def versions(
    read: Callable[[], Submission], place: Path, ignored: Callable[[str], bool]
) -> Iterator[Submission]:
    """The work as it is now, then each new version of it, without end.

    `place` is the file or folder that `read` reads. `ignored` picks out paths that we write.
    """
    folder = place if place.is_dir() else place.parent

    def look() -> _Stamps:
        # Helper modules and data may lie in subfolders. A new one comes with an edit that uses it.
        known = [folder / name for name in work.files]
        return _stamps({place, *known}, {folder, *(path.parent for path in known)}, ignored)

    def essence(submission: Submission) -> object:
        files = {n: c for n, c in submission.files.items() if _counts(str(folder / n), ignored)}
        return files, submission.problem

    work = Submission(student="")
    seen = look()  # before reading, so that no save falls between the two
    work = read()
    yield work
    while True:
        seen = _await_change(look, seen)
        try:
            latest = read()
        except (OSError, UsageError):  # the file is away, between two steps of a save
            continue
        if essence(latest) != essence(work):
            work = latest
            yield work


def _await_change(look: Callable[[], _Stamps], seen: _Stamps) -> _Stamps:
    previous, since = seen, time.monotonic()
    while True:
        started = time.process_time()
        current = look()
        if current != previous:
            previous, since = current, time.monotonic()
        elif current != seen:
            emptied = any(_size(seen, path) and not _size(current, path) for path in seen)
            if not emptied or time.monotonic() - since > GRACE:
                return current
        time.sleep(max(INTERVAL, 20 * (time.process_time() - started)))  # at most 5% of a core


def _size(stamps: _Stamps, path: str) -> int:
    return stamps[path].size if path in stamps else 0


def _stamps(files: set[Path], folders: set[Path], ignored: Callable[[str], bool]) -> _Stamps:
    paths = set(map(str, files))
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            paths |= {entry.path for entry in entries if entry.is_file()}
    stamps = {}
    for path in paths:
        with suppress(OSError):
            if _counts(path, ignored):
                status = os.stat(path)
                stamps[path] = _Stamp(status.st_ino, status.st_size, status.st_mtime_ns)
    return stamps


def _counts(path: str, ignored: Callable[[str], bool]) -> bool:
    """Editors' swap files and backups change at every keystroke."""
    name = os.path.basename(path)
    return not (name.startswith((".", "#")) or name.endswith(("~", ".pyc")) or ignored(path))
