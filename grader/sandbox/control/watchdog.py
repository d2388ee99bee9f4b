"""Holds a student's process to its limits, from outside, where its code cannot interfere."""

import itertools
import re
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grader.course import Rules
from grader.sandbox.control import halts, scratch
from grader.sandbox.control.halts import Halt
from grader.sandbox.control.process import Process

INTERVAL = 0.05  # most checks end sooner, and so are never looked at
MOST_EXTENDED = 3  # times the allowance
WALL_FACTOR = 30  # the backstop; a machine would have to be this many times overloaded
SWEEP_PAUSE = 4  # times as long as the last look at the disk took
MOST_FILES = 5000  # beyond those that were handed in
_SIZES = re.compile(rb"\n(VmHWM|RssFile|RssAnon):\s*(\d+)")
_WORKING = ("running", "disk-sleep")


class Watchdog:
    """Charges CPU time and time spent asleep, but not time spent waiting for a busy machine."""

    def __init__(self, process: Process, rules: Rules, given: dict[str, bytes]) -> None:
        self._process = process
        self._rules = rules
        lent = process.lent
        given_bytes = sum(map(len, given.values())) + lent.size * lent.is_copy
        self._disk_limit = given_bytes + rules.disk_mb * 2**20
        self._file_limit = sum(name.count("/") + 1 for name in given) + lent.entries + MOST_FILES
        self._slept = 0.0
        self._handle: Any = None
        self._memory_at_start = self._memory_used = 0
        self._idle_looks = 0
        self._unswept = self._next_sweep = 0.0
        self._searched = time.monotonic()
        self.allow("load_seconds")

    def allow(self, setting: str, share: float = 1) -> None:
        """Start a new allowance of time."""
        self._setting = setting
        self._seconds: float = getattr(self._rules, setting) * share
        self._most_seconds = self._seconds * MOST_EXTENDED
        self._started = self._looked = time.monotonic()
        self._cpu: float | None = None
        self._clock = self.charged = 0.0
        self._at_rest = self.is_printing = False

    def stopwatch(self, least_allowed: float) -> Callable[[], float]:
        """Starts a new allowance for one call. The result reads its time at work and asleep."""
        self.allow("cpu_seconds", max(1, least_allowed / self._rules.cpu_seconds))
        pid, self._slept = self._process.pid, 0.0
        start = _cpu_seconds(pid)
        return lambda: max(_cpu_seconds(pid) - start + self._slept, self.charged - INTERVAL)

    def extend(self, seconds: float) -> None:
        self._seconds = min(self._seconds + seconds, self._most_seconds)

    @property
    def most_left(self) -> float:
        return max(self._most_seconds - self.charged, INTERVAL)

    @property
    def patience(self) -> float:
        """Seconds to wait for a message before the limits are checked again."""
        return max(self._looked + INTERVAL - time.monotonic(), 0.002)

    def charge(self, seconds: float) -> None:
        self.charged += seconds
        if self.charged > self._seconds or self._clock > self._seconds * WALL_FACTOR:
            halt = halts.endless_printing if self.is_printing else halts.out_of_time
            raise halt(self._rules, self._setting)

    def inspect_limits(self, silent: bool) -> None:
        """Raises `Halt` past a limit. `silent` says that the judge is waiting for the process."""
        now = time.monotonic()
        if now < self._looked + INTERVAL:
            return
        self._clock += min(now - self._looked, 1)  # longer, and the judge was itself suspended
        self._looked = now
        import psutil

        spent, self._at_rest = 0.0, True
        with suppress(psutil.Error):  # a dead process shows as the end of its pipe
            self._handle = self._handle or _interpreter(self._process.pid)
            spent = self._inspect(self._handle, silent)
        self.charge(spent)
        if now >= self._next_sweep:
            self._check_disk()

    def await_rest(self) -> None:
        """Waits until no thread of the process is running."""
        while not self._at_rest:
            time.sleep(self.patience)
            self.inspect_limits(silent=False)

    def settle(self, surely: bool = False) -> None:
        """Checks the limits after a statement or check, so that the next is not blamed."""
        self._unswept += time.monotonic() - self._started
        if surely or self._unswept > 0.01:
            self._check_memory(self._peak_memory())
            self._check_disk()

    def _inspect(self, process: Any, silent: bool) -> float:
        """Measures the process, and returns the seconds to charge since the last time."""
        with process.oneshot():
            cpu = sum(process.cpu_times()[:2])
            threads = process.num_threads()
            self._check_memory(self._peak_memory() or process.memory_info().rss)
        if threads > self._rules.threads + (1 if sys.platform == "linux" else 8):  # the system's
            raise halts.too_many_threads(self._rules)
        first, used = self._cpu is None, cpu - (self._cpu or 0)
        self._cpu = cpu
        self._idle_looks = 0 if used else self._idle_looks + 1
        # Other systems call every process "running", so there a long spell without work is sleep.
        asleep = _is_asleep(process) if sys.platform == "linux" else self._idle_looks > 5
        self._at_rest = asleep and not used
        blocked = silent and asleep and not self._process.has_spoken()
        self._slept += INTERVAL * blocked
        if first:
            return 0.0
        return float(max(used, INTERVAL) if blocked else used)

    def begin(self) -> None:
        """The libraries are loaded, and what is used from now on is the student's."""
        self._memory_at_start = self._peak_memory()

    def explain_death(self, exit_code: int) -> Halt:
        """Compiled code that is refused memory often crashes, where Python would raise."""
        crashes = (-signal.SIGSEGV, -signal.SIGABRT)
        if exit_code in crashes and self._memory_used > self._rules.memory_mb * 2**20 / 2:
            return halts.out_of_memory(self._rules)
        return halts.crashed(exit_code)

    def _peak_memory(self) -> int:
        """On Linux, the peak resident memory since it started, without mapped files."""
        with (
            suppress(OSError, KeyError),
            open(f"/proc/{self._process.pid}/status", "rb", 0) as status,
        ):
            sizes = dict(_SIZES.findall(status.read()))
            if self._process.lent.size:  # the peak would count data that is no longer mapped
                return int(sizes[b"RssAnon"]) * 1024
            return (int(sizes[b"VmHWM"]) - int(sizes[b"RssFile"])) * 1024
        return 0

    def _check_memory(self, size: int) -> None:
        self._memory_at_start = self._memory_at_start or size
        self._memory_used = max(self._memory_used, size - self._memory_at_start)
        if self._memory_used > self._rules.memory_mb * 2**20:
            raise halts.out_of_memory(self._rules)

    def _check_disk(self) -> None:
        self._unswept, started = 0.0, time.thread_time()
        folder, pid = self._process.scratch, self._process.pid
        deleted = scratch.deleted_sizes(pid)
        if time.monotonic() > self._searched + 4 * INTERVAL:
            self._searched = time.monotonic()
            # The size of one that has also been closed cannot be asked for.
            guess = int(self._rules.disk_mb * 2**20 / 4)
            deleted = dict.fromkeys(scratch.deleted_mappings(folder, pid), guess) | deleted
        totals = itertools.accumulate(itertools.chain(scratch.sizes(folder), deleted.values()))
        for files, total in enumerate(totals, 1):
            if files > self._file_limit or total > self._disk_limit:
                raise halts.out_of_disk(self._rules)
        # Among thousands of data files this is slow, and must leave time to read the pipe.
        self._next_sweep = time.monotonic() + SWEEP_PAUSE * (time.thread_time() - started)


def _interpreter(pid: int) -> Any:
    """On Windows a virtual environment's python.exe only launches the real one."""
    import psutil

    process = psutil.Process(pid)
    return next(iter(process.children() if sys.platform == "win32" else []), process)


def _cpu_seconds(pid: int) -> float:
    """Of all its threads, with those that have ended. 0 once the process has gone."""
    import psutil

    with suppress(OSError, psutil.Error):
        if sys.platform == "linux":  # the clock of `clock_getcpuclockid`; psutil counts in ticks
            return time.clock_gettime(~pid << 3 | 2)
        return float(sum(_interpreter(pid).cpu_times()[:2]))
    return 0.0


def _is_asleep(process: Any) -> bool:
    """Every thread must be: the main one may be waiting for another that waits for a core."""
    import psutil

    try:
        threads = (psutil.Process(thread.id) for thread in process.threads())
        return not any(thread.status() in _WORKING for thread in threads)
    except psutil.NoSuchProcess:  # one has just ended, and so was at work
        return False
