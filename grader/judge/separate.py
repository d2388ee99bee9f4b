"""Has a handout graded in a confined process: its student may have edited the checks."""

import os
import subprocess
import tempfile
from contextlib import suppress

import msgspec
from msgspec import Struct

from grader.course import Exercise
from grader.errors import GradeError
from grader.judge.fault import fault
from grader.locations import cache_folder
from grader.result import Record, Result
from grader.sandbox.control import cleanup, libraries
from grader.sandbox.control.interpreter import INHERITED, start_python
from grader.sandbox.protocol.framing import receive, send
from grader.submission.files import Submission


class JudgeSettings(Struct):
    course: str
    private: list[str]
    public_only: bool
    must_confine: bool


class SeparateJudge:
    """The other end is `separate_main`. It answers with a Record, or with why it cannot grade."""

    def __init__(self, settings: JudgeSettings) -> None:
        self._settings = msgspec.json.encode(settings).decode()
        self._folder = tempfile.mkdtemp(prefix="grade-checks-")
        self._start()

    def _start(self) -> None:
        environment = {n: os.environ[n] for n in (*INHERITED, "GRADE_START") if n in os.environ}
        environment |= {"TMPDIR": self._folder, "HOME": self._folder, "PYTHONUTF8": "1"}
        # A cache of its own, so that nothing which it writes is ever read outside.
        environment["XDG_CACHE_HOME"] = str(cache_folder() / "handouts")
        self._process = start_python(
            "grader.judge.separate_main",
            [self._settings],
            environment,
            libraries.import_path(),
            cwd=self._folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def explain(self, exercise: Exercise, submission: Submission, record: Record) -> None:
        with suppress(GradeError):
            explained = self.grade(exercise, submission, record.result).result
            record.result.tasks = explained.tasks or record.result.tasks

    def grade(
        self, exercise: Exercise, submission: Submission, graded: Result | None = None
    ) -> Record:
        if self._process.returncode is not None:
            self._start()
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, msgspec.MsgspecError):
            send(self._process.stdin, (exercise.name, submission, graded))
            reply = msgspec.msgpack.decode(receive(self._process.stdout) or b"", type=Record | str)
            if isinstance(reply, str):
                raise GradeError(reply)
            if (reply.result.exercise, reply.result.student) == (exercise.name, submission.student):
                return reply
        self._stop()
        cause = f"{exercise.public_checks}: the checks ended their own process. Restore that file."
        return fault(exercise, submission.student, GradeError(cause))

    def _stop(self) -> None:
        cleanup.kill(self._process.pid)  # its warm parent then ends the students' processes
        with suppress(OSError), self._process:
            pass

    def close(self) -> None:
        if self._process.returncode is None:
            self._stop()
        cleanup.remove(self._folder)
