"""7z, RAR, Zstandard and the rarer methods of zip."""

import base64
import bz2
import lzma
import random
import struct
import sys
import tracemalloc
import zipfile
import zlib
from ctypes.util import find_library

import pytest
from downloads import tar_of, zip_of
from toy import RIGHT

from grader.platforms.downloads.download import read_class
from grader.submission.reading import libarchive_process
from grader.submission.reading.tree import CannotUnpack

CODE = RIGHT.encode()
ANSWER = {"toy.py": CODE}
# 7zz a -pa locked.7z toy.py
LOCKED = base64.b64decode(
    "N3q8ryccAAS4BNucEAAAAAAAAABQAAAAAAAAABlBSpYJ0/NSH4kT4VJdYNsRE0VbAQQGAAEJEAAHCwEAAiQG8QcBElMP"
    "YpjKdw1RIg1TubqCcATw0CEhAQABAAwKBgAICgE7ifaLAAAFARkBABEPAHQAbwB5AC4AcAB5AAAAAAA="
)
with_libarchive = pytest.mark.skipif(not find_library("archive"), reason="needs libarchive")


def seven_zip_of(files):
    """Stored without compression, so that a changed byte is caught by the checksum alone."""

    def number(value):
        return b"\xff" + struct.pack("<Q", value)

    count, sizes = number(len(files)), b"".join(number(len(c)) for c in files.values())
    sums = b"".join(struct.pack("<I", zlib.crc32(content)) for content in files.values())
    names = b"\0" + "".join(f"{name}\0" for name in files).encode("utf-16-le")
    index = b"\1\4\6\0" + count + b"\x09" + sizes + b"\0"
    index += b"\7\x0b" + count + b"\0" + b"\1\1\0" * len(files) + b"\x0c" + sizes + b"\0"
    index += b"\x08\x0a\1" + sums + b"\0\0"
    index += b"\5" + count + b"\x11" + number(len(names)) + names + b"\0\0"
    body = b"".join(files.values())
    start = struct.pack("<QQI", len(body), len(index), zlib.crc32(index))
    return b"7z\xbc\xaf\x27\x1c\0\4" + struct.pack("<I", zlib.crc32(start)) + start + body + index


def rar_of(files, flags=0, size=None):
    """RAR 4, stored without compression."""

    def block(kind, flags, fields=b""):
        header = struct.pack("<BHH", kind, flags, 7 + len(fields)) + fields
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    packed = b"Rar!\x1a\x07\0" + block(0x73, 0, bytes(6))
    for name, content in files.items():
        facts = (len(content), size or len(content), 2, zlib.crc32(content), 0, 20, 0x30)
        fields = struct.pack("<IIBIIBBHI", *facts, len(name), 0x20) + name.encode()
        packed += block(0x74, 0x8000 | flags, fields) + content
    return packed + block(0x7B, 0)


def zstd(content):
    """One frame of one block, without compression."""
    block = (len(content) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(content)) + block + content


def deflate64(content):
    deflater = pytest.importorskip("inflate64").Deflater()
    return deflater.deflate(content) + deflater.flush()


def zip_by(method, packed, content=CODE):
    """A zip of `toy.py`, already packed by a method that zipfile need not know."""
    archive = bytearray(zip_of({"toy.py": packed}, zipfile.ZIP_STORED))
    for at in (8, archive.rindex(b"PK\1\2") + 10):
        facts = (method, 0, zlib.crc32(content), len(packed), len(content))
        struct.pack_into("<HIIII", archive, at, *facts)
    return bytes(archive)


PACKED = [
    pytest.param("zip", lambda: zip_of(ANSWER, zipfile.ZIP_BZIP2), id="bzip2"),
    pytest.param("zip", lambda: zip_of(ANSWER, zipfile.ZIP_LZMA), id="LZMA"),
    pytest.param("zip", lambda: zip_by(9, deflate64(CODE)), id="Deflate64"),
    pytest.param("zipx", lambda: zip_by(95, lzma.compress(CODE)), id="xz"),
    pytest.param("zip", lambda: zip_by(93, zstd(CODE)), id="zstd", marks=with_libarchive),
    pytest.param("tar.zst", lambda: zstd(tar_of(ANSWER, "w")), id="tar", marks=with_libarchive),
    pytest.param("7z", lambda: seven_zip_of(ANSWER), id="7z", marks=with_libarchive),
    pytest.param("RAR", lambda: rar_of(ANSWER), id="RAR", marks=with_libarchive),
    pytest.param("zip", lambda: rar_of(ANSWER), id="misnamed", marks=with_libarchive),
]


@pytest.mark.parametrize(("suffix", "pack"), PACKED)
def test_a_hand_in_reads_like_a_plain_zip(load, packing, suffix, pack):
    submission = load({f"ada.{suffix}": pack(), "bo.py": ""}, packing)["ada"]
    assert (submission.files, submission.problem, submission.notes) == (ANSWER, "", [])


@with_libarchive
def test_a_class_in_a_7z_keeps_its_names_in_any_locale(saved, toy, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    packed = seven_zip_of({"Zoë/toy.py": b"# 1", "李.rar": rar_of({"src\\toy.py": b"# 2"})})
    with read_class(saved(packed, "class.7z"), [toy]) as download:
        found = {entry.student: entry.load(toy).files for entry in download.entries}
    assert found == {"Zoë": {"toy.py": b"# 1"}, "李": {"src/toy.py": b"# 2"}}


def nested(depth):
    return seven_zip_of({"in.7z": nested(depth - 1)} if depth else ANSWER)


REFUSED = {
    "7z password": (LOCKED, "it is protected by a password"),
    "RAR password": (rar_of(ANSWER, flags=4), "it is protected by a password"),
    "7z checksum": (seven_zip_of(ANSWER).replace(b"np.sum", b"np.max"), "damaged"),
    "zstd checksum": (zip_by(93, zstd(CODE.replace(b"np.sum", b"np.max"))), "damaged"),
    "cut short": (seven_zip_of(ANSWER)[:-30], "cut short"),
    "large": (rar_of(ANSWER, size=600 << 20), "unpacks to more than 512 MB"),
    "deep": (nested(4), "inside 4 other archives"),
    "parent": (seven_zip_of({"../toy.py": CODE}), "points outside"),
}


@with_libarchive
@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(alone, content, cause):
    submission = alone("a.7z", content)
    assert cause in submission.problem
    assert submission.files == {}


@pytest.mark.parametrize(("method", "pack"), [(12, bz2.compress), (9, deflate64)])
def test_a_false_size_does_not_fill_memory(alone, method, pack):
    packed = zip_by(method, pack(bytes(24 << 20)))
    tracemalloc.start()
    problem = alone("a.zip", packed).problem
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "damaged" in problem
    assert peak < 20 << 20


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_damage_never_changes_the_answer(alone, method):
    packed, chance = zip_of(ANSWER, method), random.Random(1)
    for _ in range(150):
        damaged = bytearray(packed)
        damaged[chance.randrange(len(packed))] ^= chance.randrange(1, 256)
        submission = alone("a.zip", bytes(damaged))
        assert submission.problem or list(submission.files.values()) in ([], [CODE])


@pytest.mark.parametrize("packed", [seven_zip_of(ANSWER), zip_by(93, zstd(CODE))])
def test_a_missing_library_is_not_the_students_fault(alone, monkeypatch, tmp_path, packed):
    monkeypatch.setenv("LIBARCHIVE", str(tmp_path / "absent"))
    with pytest.raises(CannotUnpack, match="needs the system library libarchive"):
        alone("ada.7z", packed)


def test_nor_is_a_missing_package(alone, monkeypatch):
    monkeypatch.setitem(sys.modules, "inflate64", None)
    with pytest.raises(CannotUnpack, match="pip install inflate64"):
        alone("ada.zip", zip_by(9, b"x"))


@with_libarchive
def test_nor_is_a_method_that_the_library_lacks(alone):
    with pytest.raises(CannotUnpack, match="libarchive cannot unpack it"):
        alone("ada.zip", zip_by(97, b"x"))


def test_nor_is_a_crash_of_the_library(alone, saved, monkeypatch):
    monkeypatch.setattr(libarchive_process, "__file__", str(saved("exit(139)", "crash.py")))
    with pytest.raises(CannotUnpack, match="ended with code 139"):
        alone("ada.7z", seven_zip_of(ANSWER))
