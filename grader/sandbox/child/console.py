"""Standard input and output for the calls of a check that uses the `console` fixture."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import Any

from grader.sandbox.protocol.messages import MOST_OUTPUT


class Keyboard(io.StringIO):
    @property
    def buffer(self) -> Any:
        return _KeyboardBytes()

    def reconfigure(self, **_: object) -> None:
        pass


class _KeyboardBytes(io.RawIOBase):
    def read(self, size: int = -1) -> bytes:
        return keyboard.read(size).encode()

    def readline(self, size: int | None = -1) -> bytes:
        return keyboard.readline().encode()


class Screen(io.StringIO):
    """Keeps the start of what is written."""

    read_so_far = 0  # of what was typed

    def write(self, text: str) -> int:
        super().write(text[: MOST_OUTPUT - self.tell()])
        return len(text)


keyboard = Keyboard()  # always the same one, because code may keep `sys.stdin` in a variable


@contextmanager
def typing(typed: str) -> Iterator[Screen]:
    """The sandbox's own output copies itself to a `screen`. Any other is replaced for a while."""
    screen, output = Screen(), vars(sys)["stdout"]
    before, sys.stdin = sys.stdin, keyboard
    keyboard.__init__(typed)  # type: ignore[misc]
    if is_ours := hasattr(output, "screen"):
        output.screen = screen
    try:
        with nullcontext() if is_ours else redirect_stdout(screen):
            yield screen
    finally:
        if is_ours:
            output.screen = None
        screen.read_so_far = len(typed) if keyboard.closed else keyboard.tell()
        keyboard.__init__()  # type: ignore[misc]
        sys.stdin = before
