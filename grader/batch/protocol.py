"""What passes between a run and its workers. Student code can reach neither end."""

from typing import IO

import msgspec
from msgspec import Struct

from grader.gradebook.book import Packed
from grader.gradebook.terms import Terms
from grader.intake.submission import Submission


class Setup(Struct, kw_only=True):
    """A worker's first message."""

    course: str | dict[str, bytes]  # its folder or, for another machine, its files
    exercises: list[str]
    private: list[str] = []
    must_confine: bool = True
    imports: list[str] = []  # what the class is likely to import
    grader: dict[str, str] = {}  # versions that the worker must have
    idle_seconds: float | None = None  # after which the worker ends by itself


class Job(Struct, kw_only=True):
    exercise: str
    submission: Submission
    terms: Terms
    basis: str
    work: str


class Graded(Struct, tag=True):
    packed: Packed
    files: tuple[bytes, bytes, bytes]  # in the order of `StudentFiles`


class Died(Struct, tag=True):
    """No worker lived to finish this job."""

    cause: str


class Refused(Struct, tag=True):
    """This worker will grade nobody."""

    reason: str


Reply = Graded | Died | Refused
encode = msgspec.msgpack.encode
decode_reply: msgspec.msgpack.Decoder[Reply] = msgspec.msgpack.Decoder(Reply)


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(8))
    stream.write(message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes | None:
    """None once the other end has gone."""
    size = int.from_bytes(stream.read(8))
    message = stream.read(size)
    return message if size and len(message) == size else None
