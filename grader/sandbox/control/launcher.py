"""Starts students' processes. It imports little, so that it can start before the judge has."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import msgspec

from grader.course import Rules
from grader.course.forbidden import Bans
from grader.errors import SandboxError
from grader.sandbox.control import cleanup, libraries, scratch
from grader.sandbox.control.interpreter import INHERITED, start_python
from grader.sandbox.control.lending import Lender, Loan
from grader.sandbox.control.process import Forked, Process, Spawned
from grader.sandbox.protocol.orders import PRELOADABLE, SEARCH, ParentSettings, Preload, Reap, Spawn


def is_confined(applied: Collection[str]) -> bool:
    """Whether these guards are enough to run other people's code."""
    return "seccomp" in applied and ("landlock" in applied or "user" in applied)


class Launcher:
    """Forks from a warm parent on Linux. Elsewhere, or with `GRADE_START=spawn`, it spawns."""

    def __init__(self, bans: Bans, required: tuple[str, ...], private: Iterable[Path]) -> None:
        self._scratch_root = Path(tempfile.mkdtemp(prefix="grade-")).resolve()
        self._fonts = libraries.font_cache() or self._scratch_root
        readable = (*libraries.support_folders(), str(self._fonts))
        closed = tuple(libraries.closed_paths(private))
        self._setup = ParentSettings(str(self._scratch_root), *bans, required, readable, closed)
        self._lender = Lender(self._scratch_root, lambda: is_confined(self.confinement()))
        self.watches_calls = bool(bans.calls)
        self._always = set(required)
        self._wanted: set[str] = set()
        self._preloaded: set[str] = set()
        self._forks = sys.platform == "linux" and os.environ.get("GRADE_START") != "spawn"
        # Either of these clears up when its input closes, as it does however the judge ends.
        self._helper = self._start_parent() if self._forks else self._start_cleaner()

    def close(self) -> None:
        if self._forks:
            with contextlib.suppress(OSError), self._control:
                self._control.shutdown(socket.SHUT_RDWR)  # a fork of the judge may hold a copy
        elif self._helper.stdin:
            self._helper.stdin.close()
        self._helper.wait()
        cleanup.remove(self._scratch_root)

    def is_short_of_room(self, megabytes: float) -> bool:
        return scratch.free_bytes(self._scratch_root) < megabytes * 2**20

    def confinement(self) -> list[str]:
        """The guards that a student's process really gets here. One is started to find out."""
        from grader.sandbox.control.connection import Connection
        from grader.sandbox.protocol.messages import Begin

        with contextlib.closing(Connection(self.start(Rules(), {}), Rules(), {})) as connection:
            return connection.begin(Begin())

    def preload(self, imports: Iterable[str]) -> None:
        """Have the parent import, once, the required libraries and the well-known among these."""
        names = {".".join(name.split(".")[:depth]) for name in imports for depth in (1, 2)}
        self._wanted = names & PRELOADABLE | self._always
        if self._forks and (new := self._wanted - self._preloaded):
            self._preloaded |= new
            with contextlib.suppress(OSError):  # `start` notices a dead parent
                self._control.send(msgspec.json.encode(Preload(sorted(new))))

    def preload_search(self) -> None:
        """For every later process. A verdict need not wait for it."""
        self._always.add(SEARCH)
        self.preload(())

    def start(self, rules: Rules, files: dict[str, bytes], loan: Loan | None = None) -> Process:
        """A new process in a new scratch folder that holds `files` and the large data."""
        if self._forks and (self._helper.poll() is not None or not self._scratch_root.is_dir()):
            self._replace_parent()
        self._scratch_root.mkdir(mode=0o700, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=self._scratch_root))
        lent = self._lender.lend(loan, folder)
        scratch.fill(folder, files)
        limits = rules.memory_mb, rules.disk_mb, rules.result_mb, rules.threads
        process = self._start(Spawn(str(folder), *limits, lent.size, lent.is_copy, lent.listing))
        process.lent = lent
        return process

    def _start(self, order: Spawn) -> Process:
        folder = Path(order.scratch)
        if not self._forks:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
            child = self._launch(order, Preload(sorted(self._wanted)), **pipes)
            return Spawned(child, folder, self._tell_cleaner)
        ours, theirs = socket.socketpair()
        with theirs:
            pid = self._request(order, [theirs.fileno()])
        return Forked(pid, folder, ours, lambda pid: self._request(Reap(pid), []))

    def _start_parent(self) -> subprocess.Popen[bytes]:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            return self._launch(stdin=theirs, stdout=subprocess.DEVNULL)

    def _replace_parent(self) -> None:
        self.close()
        self._scratch_root.mkdir(mode=0o700)
        self._helper = self._start_parent()
        self._preloaded.clear()
        self.preload(self._wanted)

    def _start_cleaner(self) -> subprocess.Popen[bytes]:
        module, root = cleanup.__name__, str(self._scratch_root)
        return start_python(module, [root], os.environ, stdin=subprocess.PIPE, bufsize=0)

    def _tell_cleaner(self, pid: int) -> None:
        assert self._helper.stdin
        with contextlib.suppress(OSError, ValueError):
            self._helper.stdin.write(b"%d\n" % pid)

    def _launch(self, *orders: Spawn | Preload, **streams: Any) -> subprocess.Popen[bytes]:
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
            "PYTHONUTF8": "1",
            "PYTHONNOUSERSITE": "1",
            "PYTHONBREAKPOINT": "0",
            "MALLOC_ARENA_MAX": "1",
            "JOBLIB_MULTIPROCESSING": "0",
            "LOGNAME": "student",
            "USER": "student",
            "MPLBACKEND": "agg",
            "MPLCONFIGDIR": str(self._fonts),
            "HOME": str(self._scratch_root),
            "USERPROFILE": str(self._scratch_root),
        }
        arguments = [msgspec.json.encode(part).decode() for part in (self._setup, *orders)]
        path, home = libraries.import_path(), self._scratch_root
        return start_python(
            "grader.sandbox.parent", arguments, environment, path, cwd=home, **streams
        )

    def _request(self, order: Spawn | Reap, descriptors: list[int]) -> int:
        try:
            socket.send_fds(self._control, [msgspec.json.encode(order)], descriptors)
            return int(self._control.recv(64))
        except (OSError, ValueError):
            raise SandboxError("The sandbox's parent process has stopped.") from None
