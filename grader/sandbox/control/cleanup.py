"""Kills students' processes and removes their scratch folders.

Where processes are spawned, `main` runs as a separate process, so that it can clean up even after
the judge is killed. Where they are forked, the parent process does that.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress


def kill(pid: int) -> None:
    """Kills the process and its group, which has other members only if seccomp is missing."""
    with suppress(OSError):
        os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def remove(folder: str | os.PathLike[str]) -> None:
    """Deletes the folder, and never raises. Stop whatever writes to it first."""
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    # What is left is locked or too deep to name. Moving each folder to the top keeps paths short.
    pending = [os.fspath(folder)]
    while pending:
        current = pending.pop()
        with suppress(OSError):
            os.chmod(current, 0o700)
            for entry in list(os.scandir(current)):
                if entry.is_dir(follow_symlinks=False):
                    os.chmod(entry, 0o700)
                    pending.append(os.path.join(folder, os.urandom(8).hex()))
                    os.rename(entry, pending[-1])
                else:
                    if sys.platform == "win32":  # which will not delete a read-only file
                        os.chmod(entry, 0o600)
                    os.unlink(entry)
            os.rmdir(current)
    with suppress(OSError):
        os.rmdir(folder)


def main(scratch_root: str) -> None:
    """Reads process ids, each sent at its start and end. At EOF, kills the rest and cleans up."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    running: set[int] = set()
    for line in sys.stdin:
        running ^= {int(line)}
    for pid in running:
        kill(pid)
    remove(scratch_root)
    if running:  # one that was still dying may have held on to a file
        time.sleep(0.5)
        remove(scratch_root)
