"""Archives as trees. Nothing is unpacked under a name that the archive chose."""

import bz2
import errno
import gzip
import io
import lzma
import posixpath
import re
import shutil
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import IO, Any

from msgspec.structs import replace

from grader.submission.reading.limits import Allowance
from grader.submission.reading.streams import TarStream, ZipStream, new_spool, spooled
from grader.submission.reading.tree import (
    CannotUnpack,
    Escape,
    File,
    Folder,
    Node,
    Refused,
    Symlink,
    blocks_of,
    checksum_of,
    small_text,
    text_name,
    unused_name,
)
from grader.submission.reading.unpacker import unpack
from grader.submission.reading.zip_methods import unzip

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_FOR_LIBARCHIVE = (b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07", b"\x28\xb5\x2f\xfd")  # the last is zstd
_CHUNK = 1 << 20
_MACHINE_FAULTS = (
    errno.ENOSPC,
    errno.EDQUOT,
    errno.EFBIG,
    errno.EMFILE,
    errno.ENOMEM,
    errno.EAGAIN,
)

Member = File | Symlink  # named by its whole path


def open_archive(file: File, allowance: Allowance, stack: ExitStack) -> Folder:
    """Opens an archive as a tree, which can be read until `stack` closes.

    Raises Refused or CannotUnpack.
    """
    allowance.count(1)
    if file.packed:
        allowance.unpack(file.size)
        allowance.admit(file.size)
    stream = stack.enter_context(file.open())
    with _damage_refused(file.name):
        magic = stream.read(6)
        stream.seek(0)
        if not magic:
            raise Refused("it is empty")
        decompress = next((d for m, d in _DECOMPRESSORS.items() if magic.startswith(m)), None)
        if decompress:
            members = _tar_members(stack.enter_context(decompress(stream)), allowance, stack)
        elif magic.startswith(_FOR_LIBARCHIVE):
            members = _libarchive_members(stream, allowance, stack)
        elif magic.startswith(b"PK") or file.name.lower().endswith((".zip", ".zipx")):
            members = _zip_members(stream, allowance, stack)
        else:
            members = _tar_members(stream, allowance, stack)
        return _tree(file.name, members, allowance)


@contextmanager
def _damage_refused(name: str) -> Iterator[None]:
    try:
        yield
    except CannotUnpack as error:
        raise CannotUnpack(error.cause, name) from None
    except Refused:
        raise
    except Exception as error:  # the readers let through whatever damaged bytes cause
        if isinstance(error, OSError) and error.errno in _MACHINE_FAULTS:
            raise
        raise Refused(f"it is damaged, cut short or not an archive ({error})") from None


def _zip_members(stream: IO[bytes], allowance: Allowance, stack: ExitStack) -> Iterator[Member]:
    guarded: Any = ZipStream(stream, allowance)
    archive = stack.enter_context(zipfile.ZipFile(guarded))
    allowance.count(len(archive.infolist()))
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # macOS and Linux write UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        name = name.replace("\\", "/")
        content = partial(_unzip, archive, info, allowance)
        member = File(name, info.file_size, content, packed=True, checksum=partial(int, info.CRC))
        if stat.S_ISLNK(info.external_attr >> 16) and info.file_size < 4096:
            yield Symlink(name, small_text(member))
        else:
            yield member


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo, allowance: Allowance) -> IO[bytes]:
    if info.flag_bits & 1:
        raise Refused("it is protected by a password")
    allowance.admit(info.file_size)
    with _damage_refused(info.filename):
        return unzip(archive, info)


def _libarchive_members(
    stream: IO[bytes], allowance: Allowance, stack: ExitStack
) -> Iterator[Member]:
    spool = stack.enter_context(new_spool())
    for name, size, target in stack.enter_context(closing(unpack(stream, allowance, spool))):
        name, start = text_name(name).replace("\\", "/"), spool.tell() - size
        if target:
            yield Symlink(name, text_name(target))
        else:
            yield _in_spool(name, spool, start, size, allowance)


def _tar_members(stream: IO[bytes], allowance: Allowance, stack: ExitStack) -> Iterator[Member]:
    """A compressed tar can only be read forwards, so its files are copied to one spool."""
    spool = stack.enter_context(new_spool())
    guarded: Any = TarStream(stream, allowance)
    with tarfile.open(fileobj=guarded, mode="r:", encoding="utf-8") as archive:
        for info in archive:
            allowance.count(1)
            name, target = text_name(info.name), text_name(info.linkname)
            if info.isdir():
                yield File(f"{name}/", 0, io.BytesIO)
            elif info.issym():
                yield Symlink(name, target)
            elif info.islnk():
                yield Symlink(name, "../" * posixpath.normpath(name).count("/") + target)
            else:
                start = spool.tell()
                if info.issparse():
                    allowance.unpack(info.size)
                if info.size <= allowance.most_member_bytes and (
                    content := archive.extractfile(info)
                ):
                    guarded.in_header = False
                    shutil.copyfileobj(content, spool)
                    guarded.in_header = True
                yield _in_spool(name, spool, start, info.size, allowance)
    # tarfile takes a damaged header for the end, and a checksum is tested only at the very end.
    if guarded.last_read.strip(b"\0"):
        raise tarfile.ReadError("a header is damaged")
    guarded.in_header = False
    while guarded.read(_CHUNK):
        pass


def _in_spool(name: str, spool: IO[bytes], start: int, size: int, allowance: Allowance) -> File:
    def content() -> IO[bytes]:
        allowance.admit(size)
        spool.seek(start)
        return spooled(blocks_of(spool, size))

    def checksum() -> int:
        allowance.admit(size)
        spool.seek(start)
        return checksum_of(spool, size)

    return File(name, size, content, packed=True, checksum=checksum)


def _tree(name: str, members: Iterator[Member], allowance: Allowance) -> Folder:
    root: dict[str, Any] = {}
    for member in members:
        parts = [part for part in member.name.split("/") if part not in ("", ".")]
        leaf: Node | None = None
        if re.match(r"/+[^/]|[A-Za-z]:/", member.name):
            parts, leaf = [], Escape(member.name)
        elif ".." in re.split(r"[/\\]", member.name):
            # It is put where it starts from, which in a class's archive is one student's folder.
            start = re.split(r"(?:^|[/\\])\.\.(?:[/\\]|$)", "/".join(parts))[0]
            parts, leaf = start.split("/") if start else [], Escape(member.name)
        elif parts and not member.name.endswith("/"):
            leaf = replace(member, name=parts.pop())
        folder = root
        for part in parts:
            # Folders are keyed apart from files, since an archive may use one name for both.
            allowance.count(f"{part}/" not in folder)
            folder = folder.setdefault(f"{part}/", {})
        if leaf:
            key = unused_name(leaf.name.rstrip("/"), folder)
            folder[key] = leaf if key == leaf.name else replace(leaf, name=key)
    return Folder(name, partial(_children, root))


def _children(folder: dict[str, Any]) -> list[Node]:
    nodes = (
        Folder(key[:-1], partial(_children, item)) if isinstance(item, dict) else item
        for key, item in folder.items()
    )
    return sorted(nodes, key=lambda node: node.name)
