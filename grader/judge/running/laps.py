"""The clocks behind `expect_speed`. The reference runs just as the solution does."""

import hashlib
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from types import SimpleNamespace
from typing import Any, Protocol

import msgspec
from msgspec import Struct

from grader.checks import speed
from grader.checks.inside import Inside
from grader.checks.speed import Lap
from grader.checks.student import Student
from grader.course import Exercise
from grader.errors import CourseError
from grader.judge.running.judge_end import StudentError, Undefined
from grader.result import CheckStatus
from grader.sandbox.control.halts import Halt
from grader.sandbox.protocol.endpoint import Handle
from grader.sandbox.protocol.values import NotData, Packer

REFERENCE_SECONDS = 60  # for one call: its own limit must not depend on the machine's speed


class Timed(Protocol):
    """A session."""

    def stopwatch(self, least_allowed: float) -> Callable[[], float]: ...
    def peer(self, exercise: Exercise) -> Any: ...
    def close(self) -> None: ...


class _Timer(Struct):
    _session: Timed
    _student: Student

    def can_time(self, function: Any) -> bool:
        """Whether the reference's counterpart can be found."""
        with suppress(Undefined):
            if isinstance(function, Handle):
                return getattr(self._student, function.__name__) is function
        return isinstance(function, Inside)

    def fingerprint(self, arguments: Sequence[Any]) -> bytes | None:
        try:
            return hashlib.sha256(msgspec.msgpack.encode(Packer().pack(arguments))).digest()
        except NotData:
            return None

    @contextmanager
    def reference(
        self, exercise: Exercise, function: Any
    ) -> Iterator[Callable[[Sequence[Any]], Lap]]:
        runner = _timing_itself(function)

        def run(arguments: Sequence[Any]) -> Lap:
            try:
                with peer.attempt() as reference:
                    elapsed = peer.stopwatch(REFERENCE_SECONDS)
                    result, seconds = reference.__inside__(runner, tuple(arguments), {})
                    return Lap(result, seconds, sending=max(elapsed() - seconds, 0))
            except (Halt, StudentError) as error:
                cause = f"{function.__name__} cannot be timed: {error}"
                raise CourseError(f"{exercise.reference}:1: {cause}") from None
            finally:
                peer.end.calls_made.clear()  # they are large, and a session is slow to be freed

        with closing(self._session.peer(exercise)) as peer:
            with peer.attempt() as reference:  # so that its imports are not taken for sending
                reference.__inside__(_sendable(lambda module: None, ""), (), {})
            yield run

    def solution(self, function: Any, arguments: Sequence[Any], allowed: float) -> Lap:
        """It is timed from outside, with the sending: a process could hide work in any pause."""
        call = partial(function, self._student) if isinstance(function, Inside) else function
        elapsed = self._session.stopwatch(2 * allowed)
        try:
            return Lap(call(*arguments), elapsed())
        except Halt as halt:
            if halt.status is not CheckStatus.TIMEOUT:
                raise
            lap = Lap(None, elapsed(), is_stopped=True)
            self._session.close()
            return lap


def _timing_itself(function: Any) -> Any:
    """To run inside the reference, whose word can be taken. The rest of its time is the sending."""
    name, code = function.__name__, function.code if isinstance(function, Inside) else b""

    def timed(module: Any, *arguments: Any) -> Any:
        call = partial(pickle.loads(code), module) if code else getattr(module, name)
        start = time.process_time()
        result = call(*arguments)
        result = list(result) if isinstance(result, Iterator) else result
        return result, time.process_time() - start

    return _sendable(timed, name)


def _sendable(function: Callable[..., Any], name: str) -> Any:
    """As an `Inside`, which would refuse a function of ours."""
    import cloudpickle

    return SimpleNamespace(code=cloudpickle.dumps(function), __name__=name)


@contextmanager
def timed_by(session: Timed, student: Student) -> Iterator[None]:
    token = speed.timer.set(_Timer(session, student))
    try:
        yield
    finally:
        speed.timer.reset(token)
