"""Files and folders as a tree that is read only where it is asked for, on disk or in an archive."""

import os
import re
import zlib
from collections.abc import Callable, Collection, Iterator
from functools import partial, reduce
from typing import IO

from msgspec import Struct

from grader.errors import GradeError

MOST_SMALL_TEXT_BYTES = 4 << 20
_ARCHIVE = re.compile(r"\.(zipx?|7z|rar|t(gz|bz2?|xz|zst)|tar(\.(gz|bz2|xz|zst))?)$", re.IGNORECASE)
_LITTER = re.compile(
    r"\.(?![^_].*_assignsubmission_)"  # someone with one name may have `.` as the other on Moodle
    r"|~\$|(__MACOSX|__pycache__|node_modules|site-packages|Thumbs\.db|desktop\.ini|Icon\r)$"
    r"|.*(\.pyc|~|[:\uf03a]Zone\.Identifier)$",
    re.IGNORECASE,
)


class Refused(Exception):
    """Something cannot or must not be read. The message is the cause, as a clause."""


class CannotUnpack(GradeError):
    """This machine cannot open an archive that may be sound. It is never the student's zero."""

    def __init__(self, cause: str, name: str = "An archive") -> None:
        super().__init__(cause, name)
        self.cause, self.name = cause, name

    def __str__(self) -> str:
        return (
            f"{self.name} cannot be opened on this machine: {self.cause}. "
            "You can also unpack it yourself and put its files in its place."
        )


class File(Struct, frozen=True):
    name: str
    size: int
    open: Callable[[], IO[bytes]]  # raises Refused, CannotUnpack or OSError
    packed: bool = False  # in an archive, so that opening it unpacks it
    checksum: Callable[[], int] | None = None  # its CRC-32, without holding it in memory
    path: str = ""  # on the disk

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read(self.size)


class Folder(Struct, frozen=True):
    name: str
    children: Callable[[], list["Node"]]  # sorted by name; raises OSError


class Symlink(Struct, frozen=True):
    name: str
    target: str


class Escape(Struct, frozen=True):
    """A member of an archive that would be unpacked outside it. Its name is its whole path."""

    name: str


Node = File | Folder | Symlink | Escape


def is_archive(node: Node) -> bool:
    return isinstance(node, File) and bool(_ARCHIVE.search(node.name))


def is_litter(node: Node) -> bool:
    """What systems and tools leave behind: hidden files, checkpoints, caches, backups."""
    return not isinstance(node, Escape) and bool(_LITTER.match(node.name))


def stem(node: Node) -> str:
    if isinstance(node, Folder):
        return node.name
    return _ARCHIVE.sub("", node.name) if is_archive(node) else os.path.splitext(node.name)[0]


def find(node: Node | None, *names: str) -> Node | None:
    """What lies at a path below a folder."""
    for name in names:
        children = node.children() if isinstance(node, Folder) else []
        node = next((child for child in children if child.name == name), None)
    return node


def holds(node: Node, name: str) -> bool:
    try:
        return find(node, name) is not None
    except PermissionError:  # it is reported when the student's files are read
        return False


def small_text(node: Node | None) -> str:
    """The text of a receipt or the like, or "" if there is none to be had."""
    if not isinstance(node, File) or node.size > MOST_SMALL_TEXT_BYTES:
        return ""
    try:
        return node.read().decode("utf-8-sig", errors="replace").strip()
    except (Refused, PermissionError):
        return ""


def unused_name(name: str, taken: Collection[str]) -> str:
    """Of two files with one name, the second is numbered, so that neither is lost."""
    unused, number = name, len(taken)
    while unused in taken:
        start, extension = os.path.splitext(name)
        number += 1
        unused = f"{start} ({number}){extension}"
    return unused


def text_name(name: str) -> str:
    """A name from the system may hold bytes that are not text, which no encoder accepts."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def on_disk(path: os.PathLike[str]) -> File | Folder:
    """What the user named. This path may be a link; no link below it is followed."""
    name, real = text_name(os.path.basename(os.path.abspath(path))), os.path.realpath(path)
    if os.path.isdir(real):
        return Folder(name, partial(_scan, real))
    return _file(name, os.path.getsize(real), real)


def _scan(folder: str) -> list[Node]:
    nodes: list[Node] = []
    with os.scandir(folder) as items:
        for item in items:
            name = text_name(item.name)
            if item.is_symlink():
                nodes.append(Symlink(name, text_name(os.readlink(item))))
            elif item.is_dir():
                nodes.append(Folder(name, partial(_scan, item.path)))
            else:
                nodes.append(_file(name, item.stat().st_size, item.path))
    return sorted(nodes, key=lambda node: node.name)


def _file(name: str, size: int, path: str) -> File:
    return File(name, size, partial(_open, path), False, partial(_checksum, path, size), path)


def _checksum(path: str, size: int) -> int:
    with _open(path) as stream:
        return checksum_of(stream, size)


def blocks_of(stream: IO[bytes], size: int) -> Iterator[bytes]:
    """The next `size` bytes."""
    while size > 0 and (block := stream.read(min(size, 1 << 20))):
        size -= len(block)
        yield block


def checksum_of(stream: IO[bytes], size: int) -> int:
    return reduce(lambda checksum, block: zlib.crc32(block, checksum), blocks_of(stream, size), 0)


def _open(path: str) -> IO[bytes]:
    if not os.path.isfile(path):  # opening a pipe would block
        raise Refused("it is not an ordinary file")
    return open(path, "rb")
