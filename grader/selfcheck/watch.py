"""Notices when work is saved."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from grader.errors import UsageError
from grader.submission.files import Submission

QUIET_MS = 15  # without a change, after which a save counts as complete
REREAD_MS = 2000  # network drives and containers' shared folders may report no changes
GRACE = 1  # seconds for a file that is gone or empty to come back, as it does within a save


def versions(
    read: Callable[[], Submission], place: Path, ignored: Callable[[str], bool]
) -> Iterator[Submission]:
    """The work as it is now, then each new version of it, without end.

    `place` is the file or folder that `read` reads. `ignored` picks out paths that we write.
    """
    folder = place if place.is_dir() else place.parent

    def counts(path: str) -> bool:
        """Editors' swap files and backups change at every keystroke."""
        name = os.path.basename(path)
        return not (name.startswith((".", "#")) or name.endswith(("~", ".pyc")) or ignored(path))

    def contents(work: Submission) -> dict[str, bytes]:
        top = folder.joinpath(*[".."] * work.folder.count("/"))
        files = {os.path.normpath(top / name): data for name, data in work.everything().items()}
        return {path: data for path, data in files.items() if counts(path)}

    def folders() -> set[Path]:
        """Not the whole tree: a lone file may lie in a home folder."""
        return set(filter(Path.is_dir, {folder, *(Path(path).parent for path in contents(work))}))

    yield (work := read())
    while True:
        watched = folders()
        for _ in watchfiles.watch(
            *watched,
            watch_filter=lambda _, path: counts(path),
            recursive=False,
            step=QUIET_MS,
            rust_timeout=REREAD_MS,
            yield_on_timeout=True,
        ):
            with suppress(OSError, UsageError):  # the file is away, between two steps of a save
                latest, deadline = read(), time.monotonic() + GRACE
                filled = [name for name, data in contents(work).items() if data]
                while not all(map(contents(latest).get, filled)) and time.monotonic() < deadline:
                    time.sleep(QUIET_MS / 1000)
                    latest = read()
                if (contents(latest), latest.problem) != (contents(work), work.problem):
                    yield (work := latest)
            if folders() != watched:
                break
