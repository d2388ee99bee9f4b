"""Lets a second core load the renderers while the first one grades."""

import os
import sys
from collections.abc import Callable

import msgspec

from grader.result import Record


def grade_then_present(
    prepare: Callable[[], None],
    grade: Callable[[], Record],
    rehearse: Callable[[], None],
    present: Callable[[Record], int],
) -> int:
    """`present(grade())`, with `present` in a forked process that has run `rehearse` meanwhile.

    It waits for `prepare`, during which the sandbox's parent has the second core.
    """
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2:
        prepare()
        return present(grade())
    reading, writing = os.pipe()
    if not (presenter := os.fork()):
        os.close(writing)
        with open(reading, "rb") as pipe:
            if pipe.read(1):
                rehearse()
            message = pipe.read()
        # An error from here on ends this process as it would have ended the command.
        status = present(msgspec.msgpack.decode(message, type=Record)) if message else 0
        sys.stdout.flush()
        os._exit(status)
    os.close(reading)
    try:
        with open(writing, "wb") as pipe:
            prepare()
            os.write(writing, b".")
            pipe.write(msgspec.msgpack.encode(grade()))
    finally:
        status = os.waitstatus_to_exitcode(os.waitpid(presenter, 0)[1])
    return status if status >= 0 else 3
