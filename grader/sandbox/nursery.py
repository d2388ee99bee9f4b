"""Starts students' processes. It imports little, so that it can start before the judge has."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import msgspec

from grader.course import Rules
from grader.errors import SandboxError
from grader.locations import BUNDLED, PACKAGE, cache_folder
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
        self._fonts = _font_cache() or self._scratch_root
        self._import_path = _import_path()
        prefixes = (os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix))
        libraries = [*self._import_path, *prefixes, str(cache_folder() / "matplotlib")]
        answers = [BUNDLED / "solutions", *(Path(p, "grader", "bundled") for p in libraries)]
        closed = tuple(str(path.resolve()) for path in (*answers, *private))
        self._setup = Setup(str(self._scratch_root), forbidden, tuple(libraries), closed)
        self._preloaded: set[str] = set()
        self._parent: subprocess.Popen[bytes] | None = None
        self._forks = sys.platform == "linux" and os.environ.get("GRADE_START") != "spawn"
        if self._forks:
            self._start_parent()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._parent is not None:
            self._control.close()
            self._parent.communicate()
            self._parent = None
        Process.remove(self._scratch_root)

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
        wanted = (names & PRELOADABLE) - self._preloaded
        if wanted and self._forks:
            self._preloaded |= wanted
            with contextlib.suppress(OSError):  # `start` notices a dead parent
                self._control.send(msgspec.json.encode(Preload(sorted(wanted))))

    def start(self, rules: Rules, files: dict[str, bytes]) -> Process:
        """A new process in a new scratch folder that holds `files`."""
        self._scratch_root.mkdir(mode=0o700, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(dir=self._scratch_root))
        for name, content in files.items():
            path = scratch / name
            if ".." in path.parts or not path.is_relative_to(scratch):
                continue
            # A name that this machine cannot hold costs only that file.
            with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
        order = Spawn(str(scratch), rules.memory_mb, rules.disk_mb, rules.result_mb)
        if not self._forks:
            child = self._launch(order, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
            return Spawned(child, scratch)
        if self._parent is None or self._parent.poll() is not None:
            self._start_parent()
        ours, theirs = socket.socketpair()
        with theirs:
            pid = self._request(order, [theirs.fileno()])
        return Forked(pid, scratch, ours, self._reap)

    def _start_parent(self) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._parent = self._launch(stdin=theirs, stdout=subprocess.DEVNULL)
        self._preloaded.clear()

    def _launch(self, *orders: Spawn, **streams: Any) -> subprocess.Popen[bytes]:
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
        path = os.pathsep.join([str(PACKAGE.parent), *self._import_path])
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

    def _reap(self, pid: int, report: bool) -> int:
        if report:
            return self._request(Reap(pid, True), [])
        with contextlib.suppress(OSError):
            self._control.send(msgspec.json.encode(Reap(pid, False)))
        return 0


def _import_path() -> list[str]:
    """Where libraries are installed. Never the working folder or a checkout: answers lie there."""
    numpy = find_spec("numpy")
    beside_numpy = Path(numpy.origin).parents[1] if numpy and numpy.origin else None
    standard = Path(os.__file__).parent

    def holds_libraries(path: Path) -> bool:
        installed = path.name in ("site-packages", "dist-packages", "DLLs") or path == beside_numpy
        return installed or path.is_relative_to(standard)

    return [entry for entry in sys.path if entry and holds_libraries(Path(entry))]


def _font_cache() -> Path | None:
    """Without a lasting folder, matplotlib lists the machine's fonts again on every run."""
    folder = cache_folder() / "matplotlib"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder
