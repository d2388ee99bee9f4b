"""The inside of a worker process: takes a submission, and gives back its Record."""

import _thread
import contextlib
import gc
import os
import shutil
import signal
import threading
import time
import traceback
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, NoReturn

import msgspec

from grader.batch import machine_store
from grader.batch.protocol import Job, JobReply, WorkerSetup
from grader.batch.unpacking import unpack_upload
from grader.course import Course
from grader.course.data_folder import remove_data_folders
from grader.errors import CourseError, GradeError
from grader.files import write_tree
from grader.judge.fault import fault
from grader.judge.grader import Grader
from grader.sandbox.control import priority
from grader.sandbox.control.bounds import Bounds
from grader.sandbox.control.launcher import is_confined
from grader.sandbox.protocol.framing import receive, send

GRACE_SECONDS = 3  # to tidy up, once the run has gone
_leaving = threading.Lock()
UNCONFINED = (
    "Student code cannot be confined on {machine} (guards that hold: {guards}), so it could read "
    "the answers and your files. Nothing was graded there. Grade under Linux instead: in WSL, in a "
    "container or on a CI runner. `grade doctor` shows what is lacking. To accept the risk, add "
    "--unconfined."
)


class _CannotConfine(GradeError):
    pass


def main(folder: str) -> NoReturn:
    """`folder` is where to keep a course that arrives as files."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a check prints must not be taken for a reply
    signal.signal(signal.SIGINT, signal.default_int_handler)
    inbox = _Inbox(folder)
    try:
        with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
            if message := inbox.take(None):
                _serve(
                    msgspec.msgpack.decode(message, type=WorkerSetup), Path(folder), inbox, replies
                )
    except BaseException:
        traceback.print_exc()
        _leave(folder, 1)
    _leave(folder, 0)


class _Inbox:
    """Listens all the time, so that the end of the run is noticed in the middle of a job too."""

    def __init__(self, folder: str) -> None:
        self.busy = False
        self._messages: SimpleQueue[bytes | None] = SimpleQueue()
        stream = os.fdopen(os.dup(0), "rb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        threading.Thread(target=self._listen, args=(stream, folder), daemon=True).start()

    def _listen(self, stream: IO[bytes], folder: str) -> None:
        while message := receive(stream):
            self._messages.put(message)
        self._messages.put(None)
        if self.busy:
            _thread.interrupt_main()
        time.sleep(GRACE_SECONDS)
        _leave(folder, 1)

    def take(self, patience: float | None) -> bytes | None:
        self.busy = False
        try:
            message = self._messages.get(timeout=patience)
        except Empty:
            return None
        self.busy = message is not None
        return message


def _leave(folder: str, code: int) -> NoReturn:
    _leaving.acquire()  # the other thread must not end the process while this one tidies up
    with contextlib.suppress(Exception):
        remove_data_folders()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(code)


def _serve(setup: WorkerSetup, folder: Path, inbox: _Inbox, replies: IO[bytes]) -> None:
    if not setup.public_only:  # a student waits for those
        priority.give_way()
    with contextlib.ExitStack() as stack:
        refusal = None
        try:
            _check_versions(setup)
            course, private = _course(setup, folder), map(Path, setup.private)
            grader = Grader(
                course,
                private=private,
                public_only=setup.public_only,
                must_confine=setup.must_confine,
            )
            _warm_up(stack.enter_context(grader), setup)
        except GradeError as error:
            refusal = JobReply(refusal=str(error), cannot_confine=isinstance(error, _CannotConfine))
        except Exception:  # no submission is to blame, so none is given a fault
            refusal = JobReply(refusal=f"A grading process cannot start:\n{traceback.format_exc()}")
        while message := inbox.take(setup.idle_seconds):
            priority.pass_on_to_session()
            job = msgspec.msgpack.decode(message, type=Job)
            send(replies, refusal or do_job(grader, job))


def _check_versions(setup: WorkerSetup) -> None:
    if setup.grader:
        from grader.batch.keys import grader_identity, mismatch

        if reason := mismatch(setup.grader, grader_identity(), "A worker"):
            raise GradeError(reason)


def _course(setup: WorkerSetup, folder: Path) -> Course:
    if isinstance(setup.course, str):
        return Course(Path(setup.course))
    folder.mkdir(mode=0o700)
    if setup.store:
        machine_store.link_into(folder, setup.store)
    return Course(write_tree(folder, setup.course))


def _warm_up(grader: Grader, setup: WorkerSetup) -> None:
    """The warm parents start while this process collects the first checks."""
    gc.set_threshold(20_000)  # imports leave no garbage, and grading little
    launchers = {grader.launcher(name) for name in setup.exercises}
    if not grader.is_untrusted(setup.exercises[0]):
        with contextlib.suppress(CourseError):  # each student's record will tell of it
            grader.judge(setup.exercises[0])
    gc.freeze()
    for launcher in launchers if setup.must_confine else ():
        if not is_confined(guards := launcher.confinement()):
            machine = "this machine" if isinstance(setup.course, str) else "a worker"
            raise _CannotConfine(
                UNCONFINED.format(machine=machine, guards=", ".join(guards) or "none")
            )


def do_job(grader: Grader, job: Job) -> JobReply:
    if job.step == "unpack":
        return JobReply(
            unpacked=unpack_upload(job.submission, grader.course.exercise(job.exercise))
        )
    try:
        record = job.record or grader.grade(job.exercise, job.submission)
        if job.step == "explain":
            grader.explain(job.exercise, job.submission, record, job.classmates)
    except Exception as error:
        record = fault(grader.course.exercise(job.exercise), job.submission.student, error)
    # A library that was stopped half-way may be in any state, so no other mark depends on it.
    return JobReply(record=record, is_last=Bounds.interruptions > 0)
