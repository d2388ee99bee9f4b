"""Starts another Python that runs this very grader, whatever else is installed."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from grader.locations import PACKAGE

_BOOT = """
import importlib, os, sys
_, home, path, module, *arguments = sys.argv
sys.path[:] = [home, *(path.split(os.pathsep) if path else sys.path)]
import grader
del sys.path[0]
importlib.import_module(module).main(*arguments)
"""
# What an interpreter may need in order to start, or to compute correctly.
INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# Sums then come out the same, and sets are walked in the same order, in every process.
_REPEATABLE = dict.fromkeys(_THREADS, "1") | {"PYTHONHASHSEED": "0"}


def start_python(
    module: str,
    arguments: Sequence[str],
    environment: Mapping[str, str],
    import_path: Sequence[str] = (),
    **options: Any,
) -> subprocess.Popen[bytes]:
    """Calls `main(*arguments)` of a module. `import_path`, if given, replaces Python's own."""
    boot = ["-P", "-c", _BOOT, str(PACKAGE.parent), os.pathsep.join(import_path), module]
    return subprocess.Popen(
        [sys.executable, *boot, *arguments],
        env={**environment, **_REPEATABLE},
        start_new_session=True,  # it has no terminal to read, and Ctrl-C goes to us alone
        **options,
    )
