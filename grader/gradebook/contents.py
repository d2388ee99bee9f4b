"""Students' files. Each content is kept once, compressed."""

import hashlib
import sqlite3
import zlib

EMPTY = 0  # the id of no bytes at all
_WINDOW = 32 << 10  # as far back as Deflate looks


def content_digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


class Contents:
    """A content may be compressed against a base: course files that answers mostly repeat."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def add(self, content: bytes, base: bytes = b"") -> int:
        if not content:
            return EMPTY
        digest, base = content_digest(content)[:16], base[-_WINDOW:]
        if found := self._run("SELECT id FROM contents WHERE digest = ?", [digest]).fetchone():
            return int(found[0])
        if content == base:
            base = b""
        packer = zlib.compressobj(9 if len(content) < 1 << 20 else 6, zdict=base)
        row = [digest, self.add(base), packer.compress(content) + packer.flush()]
        return self._run("INSERT INTO contents VALUES (NULL, ?, ?, ?)", row).lastrowid or EMPTY

    def read(self, number: int) -> bytes:
        if number == EMPTY:
            return b""
        base, data = self._run("SELECT base, data FROM contents WHERE id = ?", [number]).fetchone()
        unpacker = zlib.decompressobj(zdict=self.read(base))
        content = unpacker.decompress(data)
        if not unpacker.eof:
            raise zlib.error("a stored file is cut short")
        return content
