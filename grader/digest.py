"""Short names for contents, to tell what has changed."""

import hashlib
import os
from functools import cache
from pathlib import Path

import msgspec

from grader.locations import PACKAGE, TEMPLATES


def digest(*values: object) -> str:
    encoded = msgspec.msgpack.encode(values, order="deterministic")
    return hashlib.sha256(encoded).hexdigest()[:32]


def files_below(folder: Path, *skipped: str) -> list[Path]:
    """Without hidden files and bytecode, which come and go by themselves."""
    found = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [f for f in folders if not f.startswith((".", "__pycache__", *skipped))]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(path for path in found if path.is_file())


@cache
def source_digest() -> str:
    """Of the grader's own code, so that any edit counts as a new version."""
    return _contents([path for path in files_below(PACKAGE, "bundled") if path.suffix == ".py"])


@cache
def looks_digest() -> str:
    """Of all that shapes a page."""
    return digest(source_digest(), _contents(files_below(TEMPLATES)))


def _contents(paths: list[Path]) -> str:
    # Git on Windows changes line endings, and sorts names differently.
    return digest(sorted((p.name, p.read_bytes().replace(b"\r\n", b"\n")) for p in paths))
