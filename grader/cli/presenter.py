"""Lets a second core load the renderers while the first one grades."""

import os
import sys
from collections.abc import Callable

import msgspec

from grader.result import Record


def grade_then_present(
    grade: Callable[[], Record], rehearse: Callable[[], None], present: Callable[[Record], int]
) -> int:
    """`present(grade())`, with `present` in a forked process that has run `rehearse` meanwhile."""
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2:
        return present(grade())
    reading, writing = os.pipe()
    if not (presenter := os.fork()):
        os.close(writing)
        rehearse()
        with open(reading, "rb") as pipe:
            message = pipe.read()
        # An error from here on ends this process as it would have ended the command.
        status = present(msgspec.msgpack.decode(message, type=Record)) if message else 0
        sys.stdout.flush()
        os._exit(status)
    os.close(reading)
    try:
        with open(writing, "wb") as pipe:
            pipe.write(msgspec.msgpack.encode(grade()))
    finally:
        status = os.waitstatus_to_exitcode(os.waitpid(presenter, 0)[1])
    return status if status >= 0 else 3
