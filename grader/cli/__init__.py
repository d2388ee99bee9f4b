"""The `grade` command."""

import gc
import os


def main() -> None:
    """Sets up the process before anything is imported, since imports are most of a self-check."""
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from grader.cli import root

    root.main()
