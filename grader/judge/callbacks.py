"""Bounds what the judge's own models and served helpers spend on arguments that a student chose."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from grader.course import Rules
from grader.judge import halts


@contextmanager
def bounded(rules: Rules) -> Iterator[None]:
    """Signals reach only the main thread, and only Linux enforces the memory limit."""
    if sys.platform != "linux" or threading.current_thread() is not threading.main_thread():
        yield
        return
    import resource

    def interrupt(*_: object) -> None:
        raise halts.out_of_time(rules, "cpu_seconds")

    with open("/proc/self/statm", "rb", buffering=0) as statm:
        used = int(statm.read(200).split()[5]) * resource.getpagesize()
    before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    allowed = used + int(rules.memory_mb * 2**20)
    if soft == resource.RLIM_INFINITY or allowed < soft:
        resource.setrlimit(resource.RLIMIT_DATA, (allowed, hard))
    handler = signal.signal(signal.SIGPROF, interrupt)
    timer = signal.setitimer(signal.ITIMER_PROF, rules.cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, *timer)
        signal.signal(signal.SIGPROF, handler or signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_DATA, before)
