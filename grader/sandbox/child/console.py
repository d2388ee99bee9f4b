"""Standard input and output for the calls of a check that uses the `console` fixture."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO

from grader.sandbox.protocol.messages import MOST_OUTPUT

keyboard = io.StringIO()  # always the same one, because code may keep `sys.stdin` in a variable


class Screen(io.TextIOBase):
    """Keeps what is written, and passes it on so that the feedback shows it too."""

    encoding = "utf-8"

    def __init__(self, behind: TextIO | Any) -> None:
        self._behind, self._kept = behind, io.StringIO()
        self.read_so_far = 0

    def write(self, text: str) -> int:
        self._kept.write(text[: MOST_OUTPUT - self._kept.tell()])
        self._behind.write(text)
        return len(text)

    def text(self) -> str:
        return self._kept.getvalue().encode(errors="replace").decode()


@contextmanager
def typing(typed: str) -> Iterator[Screen]:
    before, sys.stdin = sys.stdin, keyboard
    io.StringIO.__init__(keyboard, typed)
    with redirect_stdout(screen := Screen(sys.stdout)):
        try:
            yield screen
        finally:
            screen.read_so_far = len(typed) if keyboard.closed else keyboard.tell()
            io.StringIO.__init__(keyboard)
            sys.stdin = before
