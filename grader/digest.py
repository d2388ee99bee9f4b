"""Short names for contents, to tell what has changed."""

import hashlib
from functools import cache
from pathlib import Path

import msgspec

from grader.files import walk
from grader.locations import PACKAGE, TEMPLATES


def digest(*values: object) -> str:
    encoded = msgspec.msgpack.encode(values, order="deterministic")
    return hashlib.sha256(encoded).hexdigest()[:32]


@cache
def source_digest() -> str:
    """Of the grader's own code, so that any edit counts as a new version."""
    return _contents(
        [
            p
            for p in walk(PACKAGE)
            if p.suffix == ".py" and "bundled" not in p.parts[len(PACKAGE.parts) :]
        ]
    )


@cache
def pages_digest() -> str:
    """Of all that shapes a page."""
    return digest(source_digest(), _contents(walk(TEMPLATES)))


def _contents(paths: list[Path]) -> str:
    # Git on Windows changes line endings, and sorts names differently.
    return digest(sorted((p.name, p.read_bytes().replace(b"\r\n", b"\n")) for p in paths))
