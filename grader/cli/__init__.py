"""The `grade` command."""

import gc
import os
import sys


def main() -> None:
    """Sets up the process before anything is imported, since imports are most of a self-check."""
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        _restart_in_utf8()
    gc.set_threshold(500_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from grader.cli import root

    root.main()


def _restart_in_utf8() -> None:
    """Students' ids become file names, which the locale may have no letters for."""
    os.environ["PYTHONUTF8"] = "1"
    # A path keeps its bytes; a name or a comment keeps its letters.
    arguments = [
        word if os.path.lexists(word) else word.encode(errors="surrogateescape")
        for word in sys.orig_argv[1:]
    ]
    os.execv(sys.executable, [sys.executable, "-X", "utf8", *arguments])
