"""A running student's process as the judge holds it. No read or write can block the judge."""

import queue
import select
import shutil
import socket
import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_CHUNK = 1 << 16


class Process(ABC):
    def __init__(self, pid: int, scratch: Path) -> None:
        self.pid = pid
        self.scratch = scratch

    @abstractmethod
    def write(self, data: bytes) -> None:
        """Send now what fits; the rest leaves during `read`."""

    @abstractmethod
    def read(self, seconds: float) -> bytes | None:
        """Some bytes, none at the end of the stream, or None if nothing came in time."""

    @abstractmethod
    def _kill(self, report: bool) -> int: ...

    def stop(self, report: bool = False) -> int:
        """Kill it and remove its folder. With `report`, the exit code, negative for a signal."""
        try:
            return self._kill(report)
        finally:
            self.remove(self.scratch)

    @staticmethod
    def remove(folder: Path) -> None:
        with suppress(RecursionError):
            shutil.rmtree(folder, ignore_errors=True)


class Forked(Process):
    def __init__(
        self, pid: int, scratch: Path, pipe: socket.socket, reap: Callable[[int, bool], int]
    ) -> None:
        super().__init__(pid, scratch)
        self._pipe = pipe
        self._reap = reap
        self._unsent = memoryview(b"")
        self._poll = select.poll()
        pipe.setblocking(False)

    def write(self, data: bytes) -> None:
        self._unsent = memoryview(bytes(self._unsent) + data)
        self._flush()

    def _flush(self) -> None:
        try:
            self._unsent = self._unsent[self._pipe.send(self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent = memoryview(b"")
        self._poll.register(self._pipe, select.POLLIN | (select.POLLOUT if self._unsent else 0))

    def read(self, seconds: float) -> bytes | None:
        self._poll.register(self._pipe, select.POLLIN | (select.POLLOUT if self._unsent else 0))
        while self._poll.poll(seconds * 1000):
            try:
                return self._pipe.recv(_CHUNK)
            except BlockingIOError:
                self._flush()
            except OSError:
                return b""
        return None

    def _kill(self, report: bool) -> int:
        try:
            return self._reap(self.pid, report)
        finally:
            self._pipe.close()


class Spawned(Process):
    """Threads do the waiting, because Windows cannot poll a pipe."""

    def __init__(self, child: subprocess.Popen[bytes], scratch: Path) -> None:
        super().__init__(child.pid, scratch)
        self._child = child
        self._stopped = False
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._outgoing: queue.Queue[bytes] = queue.Queue()
        for work in (self._keep_reading, self._keep_writing):
            threading.Thread(target=work, daemon=True).start()

    def _keep_reading(self) -> None:
        assert self._child.stdout
        with self._child.stdout as pipe, suppress(OSError):
            while not self._stopped and (data := pipe.read(_CHUNK)):
                self._incoming.put(data)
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

    def _kill(self, report: bool) -> int:
        self._stopped = True
        self._child.kill()
        self._outgoing.put(b"")
        while not self._incoming.empty():
            self._incoming.get()
        return self._child.wait()
