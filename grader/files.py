"""Lists a folder's files, and writes files so that none is half there or in the wrong place."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.errors import UsageError


def walk(folder: Path, follow_links: bool = False) -> list[Path]:
    """Files and links, without hidden ones and bytecode, which come and go by themselves."""
    found = []
    for parent, folders, names in os.walk(folder, followlinks=follow_links):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found += [Path(parent, name) for name in names + links if not name.startswith(".")]
    return sorted(found)


def inside(folder: Path, name: str) -> Path:
    """Names may come from somebody else's gradebook, so they are not taken on trust."""
    if Path(name).anchor or ".." in Path(name).parts:
        raise UsageError(f"{name!r} would lie outside {folder}.")
    return folder / name


def write_tree(folder: Path, files: Mapping[str, bytes]) -> Path:
    for name, content in files.items():
        inside(folder, name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write, which then takes the place of `path`, or of a link there."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:40]}.draft")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def make_private(path: Path) -> None:
    """Closes it to others, and to its group unless its folder has the set-group-id bit."""
    with suppress(OSError):  # it may be somebody else's, or on a disk without modes
        closed = 0o007 if path.parent.stat().st_mode & stat.S_ISGID else 0o077
        if (mode := stat.S_IMODE(path.stat().st_mode)) & closed:
            path.chmod(mode & ~closed)
