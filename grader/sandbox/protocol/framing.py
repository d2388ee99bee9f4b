"""A message on a pipe is its length in four bytes, then its body in MessagePack."""

import struct
from typing import IO

import msgspec

HEADER = struct.Struct("<I")
_encode = msgspec.msgpack.Encoder().encode


def frame(message: object) -> bytes:
    body = _encode(message)
    return HEADER.pack(len(body)) + body


def send(stream: IO[bytes], message: object) -> None:
    stream.write(frame(message))
    stream.flush()


def receive(stream: IO[bytes]) -> bytes | None:
    """Reads one message's body, or None at the end of the stream. The size is not checked."""
    header = stream.read(HEADER.size)
    if len(header) < HEADER.size:
        return None
    (size,) = HEADER.unpack(header)
    body = stream.read(size)
    return body if len(body) == size else None
