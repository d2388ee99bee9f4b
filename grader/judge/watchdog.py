"""Holds a student's process to its limits, from outside, where its code cannot interfere."""

import os
import time
from contextlib import suppress
from typing import Any

from grader.course import Rules
from grader.judge import halts
from grader.sandbox.process import Process

INTERVAL = 0.05  # most checks end sooner, and so are never looked at
WALL_FACTOR = 30  # the backstop; a machine would have to be this many times overloaded
MOST_FILES = 5000


class Watchdog:
    """Charges CPU time and time spent asleep, but not time spent waiting for a busy machine."""

    def __init__(self, process: Process, rules: Rules, given_bytes: int) -> None:
        self._process = process
        self._rules = rules
        self._disk_limit = given_bytes + rules.disk_mb * 2**20
        self._handle: Any = None
        self._memory_limit = 0.0
        self.allow("load_seconds")

    def allow(self, setting: str, share: float = 1) -> None:
        """Start a new allowance of time."""
        self._setting = setting
        self._seconds = getattr(self._rules, setting) * share
        self._started = time.monotonic()
        self._due = self._started + INTERVAL
        self._cpu: float | None = None
        self.charged = 0.0

    def patrol(self, silent: bool) -> None:
        """Raises `Halt` past a limit. `silent` says that a whole interval passed without a word."""
        now = time.monotonic()
        if now < self._due and not silent:
            return
        self._due = now + INTERVAL
        import psutil

        with suppress(psutil.Error):  # a dead process shows as the end of its pipe
            self._handle = self._handle or psutil.Process(self._process.pid)
            # On Windows a virtual environment's python.exe only launches the real one.
            family = self._handle.children() if os.name == "nt" else []
            self._inspect(family[0] if family else self._handle, silent)
        if self.charged > self._seconds or now - self._started > self._seconds * WALL_FACTOR:
            raise halts.out_of_time(self._rules, self._setting)
        self.check_disk()

    def _inspect(self, process: Any, silent: bool) -> None:
        with process.oneshot():
            cpu = sum(process.cpu_times()[:2])
            # Windows calls every process "running", so there any silence without work is sleep.
            asleep = os.name == "nt" or process.status() not in ("running", "disk-sleep")
            threads, memory = process.num_threads(), process.memory_info().rss
        if self._cpu is not None:
            used = cpu - self._cpu
            self.charged += max(used, INTERVAL) if silent and asleep else used
        self._cpu = cpu
        self._memory_limit = self._memory_limit or memory + self._rules.memory_mb * 2**20
        if threads > self._rules.threads:
            raise halts.too_many_threads(self._rules)
        if memory > self._memory_limit:
            raise halts.out_of_memory(self._rules)

    def settle(self) -> None:
        """After a statement or a check, so that what it wrote is not blamed on the next."""
        if time.monotonic() - self._started > 0.005:
            self.check_disk()

    def check_disk(self) -> None:
        size = files = 0
        pending = [str(self._process.scratch)]
        while pending:
            with suppress(OSError), os.scandir(pending.pop()) as entries:
                for entry in entries:
                    files += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if files > MOST_FILES or size > self._disk_limit:
                        raise halts.out_of_disk(self._rules)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
