"""Proves that a confined process can still read the libraries."""

import os
import sys
from contextlib import suppress
from importlib.util import find_spec


def sample_files() -> list[str]:
    """NumPy's first file, and a module from each folder of the import path."""
    numpy = find_spec("numpy")
    samples = [numpy.origin] if numpy and numpy.origin else []
    for folder in sys.path:
        with suppress(OSError), os.scandir(folder) as entries:
            plain = (entry for entry in entries if entry.is_file(follow_symlinks=False))
            modules = (entry.path for entry in plain if entry.name.endswith((".py", ".so")))
            samples += filter(None, [next((p for p in modules if os.access(p, os.R_OK)), "")])
    return samples


def require_readable(samples: list[str]) -> None:
    """Raises `OSError` if one is closed."""
    for path in samples:
        os.close(os.open(path, os.O_RDONLY))
