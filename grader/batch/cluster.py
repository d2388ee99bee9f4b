"""Runs worker processes on the machines of a Dask cluster."""

import contextlib
import logging
import threading
import time
import uuid
from concurrent.futures import CancelledError, Future
from typing import Any

from grader.batch.keys import SAME_VERSIONS, grader_identity, mismatch
from grader.batch.pool import WorkerProcess
from grader.batch.protocol import JobReply, WorkerSetup, decode_reply, encode
from grader.errors import GradeError, UsageError

WAIT_SECONDS = 30  # for the scheduler's first worker
IDLE_SECONDS = 60  # after which a worker takes the run for dead, and removes the answers

# On a Dask worker: by run and thread. A judge needs a main thread, so it gets a process.
_processes: dict[tuple[str, int], WorkerProcess] = {}


class ClusterPool:
    def __init__(self, setup: WorkerSetup, address: str) -> None:
        self._client = _connect(address)
        self._identity = grader_identity()
        self._run = uuid.uuid4().hex
        self._width, self._counted_at = 1, -float("inf")
        try:
            self._vet_workers(address)
        except BaseException:
            self._client.close()
            raise
        setup.idle_seconds, setup.grader = IDLE_SECONDS, self._identity
        # A task, unlike scattered data, is made again if the worker that held it is lost.
        self._setup = self._client.submit(bytes, encode(setup), key=f"course-{self._run}")

    def _vet_workers(self, address: str) -> None:
        """Checks each worker's versions, before any answer leaves this machine."""
        try:
            self._client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError:
            raise GradeError(f"No worker has joined {address}. Start `dask worker`.") from None
        for worker, theirs in self._client.run(grader_identity, on_error="return").items():
            if isinstance(theirs, OSError):
                continue  # it has just died, and will be given no work
            if not isinstance(theirs, dict):
                raise GradeError(f"Worker {worker} cannot run Fairmark: {theirs}. {SAME_VERSIONS}")
            if reason := mismatch(self._identity, theirs, f"Worker {worker}"):
                raise GradeError(reason)

    def width(self) -> int:
        if time.monotonic() > self._counted_at + 5:  # workers may join at any time
            self._width = max(1, sum(self._client.nthreads().values()))
            self._counted_at = time.monotonic()
        return self._width

    def submit(self, job: bytes) -> Future[JobReply]:
        from distributed import KilledWorker

        reply: Future[JobReply] = Future()

        def finish(task: Any) -> None:
            try:
                reply.set_result(decode_reply(task.result()))
            except KilledWorker:
                reply.set_result(JobReply(death="Dask workers kept dying on this submission."))
            except (Exception, CancelledError) as error:
                cause = f"The cluster failed: {type(error).__name__}: {error}"
                reply.set_exception(GradeError(f"{cause}\nRun the same command to resume."))

        arguments = (self._run, self._setup, job)
        self._client.submit(grade_on_worker, *arguments, pure=False).add_done_callback(finish)
        return reply

    def close(self) -> None:
        # A cluster that cannot be reached tidies up by itself, after IDLE_SECONDS.
        with contextlib.suppress(Exception):
            if self._client.status == "running":
                self._client.cancel(self._setup, force=True)
                self._client.run(end_run, self._run, on_error="ignore")
        self._client.close()


def _connect(address: str) -> Any:
    try:
        from distributed import Client, Security
    except ImportError:
        raise UsageError(
            "--scheduler needs Dask. In Fairmark's checkout, run: pip install '.[cluster]'"
        ) from None
    # Dask would log the traceback of each failure that is reported here in a line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        if address.startswith("tls://") and not Security().tls_client_cert:  # type: ignore
            raise ValueError("Dask's configuration lacks distributed.comm.tls.client.cert.")
        return Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (ValueError, TypeError) as error:
        raise UsageError(f"Cannot use the scheduler address {address}: {error}") from None
    except OSError as error:
        cause = str(error.__cause__ or "") or "it does not answer."
        raise GradeError(f"Cannot connect to the scheduler at {address}: {cause}") from None


def grade_on_worker(run: str, setup: bytes, job: bytes) -> bytes:
    slot = (run, threading.get_ident())
    if slot not in _processes:
        for other, process in list(_processes.items()):
            if other[0] != run and not process.running:  # left by a run that was killed
                _processes.pop(other, None)
        _processes[slot] = WorkerProcess(setup)
    return encode(_processes[slot].run(job))


def end_run(run: str) -> None:
    ended = [_processes.pop(slot) for slot in list(_processes) if slot[0] == run]
    for process in ended:
        process.dismiss()
    for process in ended:
        process.close()
