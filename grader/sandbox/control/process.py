"""The judge's end of a running student process. No read or write can block the judge."""

import queue
import select
import socket
import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from grader.sandbox.control import cleanup
from grader.sandbox.control.lending import Lent

_CHUNK = 1 << 16


class Process(ABC):
    def __init__(self, pid: int, scratch: Path) -> None:
        self.pid = pid
        self.scratch = scratch
        self.lent = Lent()

    @abstractmethod
    def write(self, data: bytes) -> None:
        """Sends what fits in the pipe now. The rest is sent during later reads."""

    @abstractmethod
    def read(self, seconds: float) -> bytes | None:
        """Returns some bytes, b"" at the end of the stream, or None if nothing came in time."""

    @abstractmethod
    def has_spoken(self) -> bool:
        """Whether `read` would return at once."""

    @abstractmethod
    def _kill(self) -> int: ...

    def stop(self) -> int:
        """Kills it, removes its folder and returns its exit code, negative for a signal."""
        try:
            code = self._kill()
            self.lent.take_back()
            return code
        finally:
            cleanup.remove(self.scratch)


class Forked(Process):
    def __init__(
        self, pid: int, scratch: Path, pipe: socket.socket, reap: Callable[[int], int]
    ) -> None:
        super().__init__(pid, scratch)
        self._pipe = pipe
        self._reap = reap
        self._unsent = memoryview(b"")
        self._poll = select.poll()
        self._poll.register(pipe, select.POLLIN)
        pipe.setblocking(False)

    def write(self, data: bytes) -> None:
        was_waiting = bool(self._unsent)
        self._unsent = memoryview(bytes(self._unsent) + data if was_waiting else data)
        self._flush(was_waiting)

    def _flush(self, was_waiting: bool) -> None:
        try:
            self._unsent = self._unsent[self._pipe.send(self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent = memoryview(b"")
        if was_waiting != bool(self._unsent):
            self._poll.modify(self._pipe, select.POLLIN | (0 if was_waiting else select.POLLOUT))

    def read(self, seconds: float) -> bytes | None:
        while self._poll.poll(seconds * 1000):
            try:
                return self._pipe.recv(_CHUNK)
            except BlockingIOError:
                self._flush(bool(self._unsent))
            except OSError:
                return b""
        return None

    def has_spoken(self) -> bool:
        return bool(self._poll.poll(0))

    def _kill(self) -> int:
        try:
            return self._reap(self.pid)
        finally:
            self._pipe.close()


class Spawned(Process):
    """A process started with `subprocess`. Threads do its I/O, as Windows cannot poll a pipe."""

    def __init__(
        self, child: subprocess.Popen[bytes], scratch: Path, tell_cleaner: Callable[[int], None]
    ) -> None:
        super().__init__(child.pid, scratch)
        self._child = child
        self._tell_cleaner = tell_cleaner
        tell_cleaner(child.pid)
        self._stopped = self._ended = False
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._outgoing: queue.Queue[bytes] = queue.Queue()
        for work in (self._keep_reading, self._keep_writing):
            threading.Thread(target=work, daemon=True).start()

    def _keep_reading(self) -> None:
        assert self._child.stdout
        with self._child.stdout as pipe, suppress(OSError):
            while not self._stopped and (data := pipe.read(_CHUNK)):
                self._incoming.put(data)
        self._ended = True
        self._incoming.put(b"")

    def _keep_writing(self) -> None:
        assert self._child.stdin
        with suppress(OSError), self._child.stdin as pipe:
            while data := self._outgoing.get():
                while data:
                    data = data[pipe.write(data) :]

    def write(self, data: bytes) -> None:
        self._outgoing.put(data)

    def read(self, seconds: float) -> bytes | None:
        try:
            return self._incoming.get(timeout=seconds)
        except queue.Empty:
            return None

    def has_spoken(self) -> bool:
        return not self._incoming.empty()

    def _kill(self) -> int:
        if self._ended:  # the pipe closes a moment before the exit code is there to be read
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(0.1)
        self._stopped = True
        cleanup.kill(self.pid)
        self._outgoing.put(b"")
        while not self._incoming.empty():
            self._incoming.get()
        self._tell_cleaner(self.pid)
        return self._child.wait()
