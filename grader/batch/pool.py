"""Worker processes on this machine. If one dies, it is replaced and its job tried again."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, Protocol

import msgspec

from grader.batch.protocol import JobReply, WorkerSetup, decode_reply, encode
from grader.sandbox.control.interpreter import start_python
from grader.sandbox.protocol.framing import receive, send

ATTEMPTS = 2


class Pool(Protocol):
    def width(self) -> int:
        """How many jobs can run at once."""

    def submit(self, job: bytes) -> Future[JobReply]: ...

    def close(self) -> None: ...


def usable_cpus() -> int:
    """Counts the CPUs that `taskset`, a batch system or a container's quota allows."""
    cpus = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError), open("/sys/fs/cgroup/cpu.max") as limit:
        quota, period = map(int, limit.read().split())
        cpus = min(cpus, -(-quota // period))
    return cpus


class WorkerProcess:
    """Grades one job at a time. It ends when its input closes, so it never outlives the run."""

    def __init__(self, setup: bytes) -> None:
        self._setup = setup
        # For a course that comes as files. Whichever side outlives the other removes it.
        self._folder = os.path.join(tempfile.gettempdir(), f"fairmark-course-{os.urandom(8).hex()}")
        self._lock = threading.Lock()
        self._dismissed = False
        self._start()

    def _start(self) -> None:
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = start_python("grader.batch.worker", [self._folder], os.environ, **pipes)
        self._send(self._setup)

    def _send(self, message: bytes) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(OSError, ValueError):  # the missing reply tells of it
            send(self._process.stdin, msgspec.Raw(message))

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def run(self, job: bytes) -> JobReply:
        for _ in range(ATTEMPTS):
            with self._lock:
                if self._dismissed:
                    break
                if not self.running:
                    self._close_input()
                    self._join()
                    self._start()
                self._send(job)
            assert self._process.stdout is not None
            if message := receive(self._process.stdout):
                reply = decode_reply(message)
                if reply.is_last:
                    self._close_input()
                    self._process.wait()
                return reply
            self._process.wait()
        code = self._process.returncode or 0
        how = f"signal {-code}" if code < 0 else f"exit code {code}"
        return JobReply(death=f"The grading process died twice on this submission ({how}).")

    def dismiss(self) -> None:
        """Tells the worker to end. It does not wait, so that many can end at once."""
        with self._lock:
            self._dismissed = True
            self._close_input()

    def _close_input(self) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):
            self._process.stdin.close()

    def close(self) -> None:
        self.dismiss()
        self._join()

    def _join(self) -> None:
        assert self._process.stdout is not None
        self._process.wait()
        self._process.stdout.close()
        shutil.rmtree(self._folder, ignore_errors=True)


class LocalPool:
    def __init__(self, setup: WorkerSetup, size: int) -> None:
        self._workers = [WorkerProcess(encode(setup)) for _ in range(size)]
        self._idle: SimpleQueue[WorkerProcess] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(size)

    def width(self) -> int:
        return len(self._workers)

    def submit(self, job: bytes) -> Future[JobReply]:
        return self._threads.submit(self._run, job)

    def _run(self, job: bytes) -> JobReply:
        worker = self._idle.get()
        try:
            return worker.run(job)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.dismiss()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()
