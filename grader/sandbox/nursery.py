"""Starts students' processes. It imports little, so that it can start before the judge has."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Self

import msgspec

from grader.course import Rules
from grader.errors import SandboxError
from grader.locations import PACKAGE
from grader.sandbox import janitor, libraries, scratch
from grader.sandbox.orders import PRELOADABLE, Preload, Reap, Setup, Spawn
from grader.sandbox.process import Forked, Process, Spawned

_BOOT = """
import gc, os, sys
gc.disable()
sys.path[:] = sys.argv[1].split(os.pathsep)
import grader
del sys.path[0]
from grader.sandbox.parent import main
main(*sys.argv[2:])
"""
_INHERITED = (
    "SYSTEMROOT",
    "LD_LIBRARY_PATH",
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
)  # what an interpreter may need in order to start, or to compute correctly


def is_confined(applied: Collection[str]) -> bool:
    """Whether these guards are enough to run other people's code."""
    return "seccomp" in applied and ("landlock" in applied or "user" in applied)


class Nursery:
    """Forks from a warm parent on Linux. Elsewhere, or with `GRADE_START=spawn`, it spawns."""

    def __init__(self, forbidden: tuple[str, ...], private: Iterable[Path] = ()) -> None:
        self._scratch_root = Path(tempfile.mkdtemp(prefix="grade-")).resolve()
        self._fonts = libraries.font_cache() or self._scratch_root
        readable = (*libraries.support_folders(), str(self._fonts))
        closed = tuple(libraries.closed_paths(private))
        self._setup = Setup(str(self._scratch_root), forbidden, readable, closed)
        self._wanted: set[str] = set()
        self._preloaded: set[str] = set()
        self._forks = sys.platform == "linux" and os.environ.get("GRADE_START") != "spawn"
        # Either of these clears up when its input closes, as it does however the judge ends.
        self._keeper = self._start_parent() if self._forks else self._start_janitor()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._forks:
            with contextlib.suppress(OSError), self._control:
                self._control.shutdown(socket.SHUT_RDWR)  # a fork of the judge may hold a copy
        elif self._keeper.stdin:
            self._keeper.stdin.close()
        self._keeper.wait()
        janitor.remove(self._scratch_root)

    def confinement(self) -> list[str]:
        """The guards that a student's process really gets here. One is started to find out."""
        from grader.sandbox.messages import Begin, greet

        process = self.start(Rules(), {})
        try:
            return greet(process, Begin("trial", "trial.py", False, [], {}))
        finally:
            process.stop()

    def preload(self, imports: Iterable[str]) -> None:
        """Have the parent import, once, the well-known libraries among these names."""
        names = {".".join(name.split(".")[:depth]) for name in imports for depth in (1, 2)}
        self._wanted = names & PRELOADABLE
        if self._forks and (new := self._wanted - self._preloaded):
            self._preloaded |= new
            with contextlib.suppress(OSError):  # `start` notices a dead parent
                self._control.send(msgspec.json.encode(Preload(sorted(new))))

    def start(self, rules: Rules, files: dict[str, bytes]) -> Process:
        """A new process in a new scratch folder that holds `files`."""
        if self._forks and (self._keeper.poll() is not None or not self._scratch_root.is_dir()):
            self._replace_parent()
        self._scratch_root.mkdir(mode=0o700, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=self._scratch_root))
        scratch.fill(folder, files)
        order = Spawn(str(folder), rules.memory_mb, rules.disk_mb, rules.result_mb, rules.threads)
        if not self._forks:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
            child = self._launch(order, Preload(sorted(self._wanted)), **pipes)
            return Spawned(child, folder, self._tell_janitor)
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
        self._keeper = self._start_parent()
        self._preloaded.clear()
        self.preload(self._wanted)

    def _start_janitor(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-I", "-S", janitor.__file__, str(self._scratch_root)]
        return subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)

    def _tell_janitor(self, pid: int) -> None:
        assert self._keeper.stdin
        with contextlib.suppress(OSError, ValueError):
            self._keeper.stdin.write(b"%d\n" % pid)

    def _launch(self, *orders: Spawn | Preload, **streams: Any) -> subprocess.Popen[bytes]:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL")}
        environment |= {
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "PYTHONBREAKPOINT": "0",
            "MALLOC_ARENA_MAX": "1",
            "VECLIB_MAXIMUM_THREADS": "1",
            "JOBLIB_MULTIPROCESSING": "0",
            "MPLBACKEND": "agg",
            "MPLCONFIGDIR": str(self._fonts),
            "HOME": str(self._scratch_root),
            "USERPROFILE": str(self._scratch_root),
        }
        path = os.pathsep.join([str(PACKAGE.parent), *libraries.import_path()])
        arguments = [msgspec.json.encode(part).decode() for part in (self._setup, *orders)]
        return subprocess.Popen(
            [sys.executable, "-P", "-s", "-c", _BOOT, path, *arguments],
            env=environment,
            cwd=self._scratch_root,
            start_new_session=True,  # no terminal to read, and Ctrl-C goes to the judge alone
            **streams,
        )

    def _request(self, order: Spawn | Reap, descriptors: list[int]) -> int:
        try:
            socket.send_fds(self._control, [msgspec.json.encode(order)], descriptors)
            return int(self._control.recv(64))
        except (OSError, ValueError):
            raise SandboxError("The sandbox's parent process has stopped.") from None
