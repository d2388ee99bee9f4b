"""The messages between the judge and one student process, each awaited under the watchdog."""

import time
from collections.abc import Callable
from contextlib import nullcontext

from grader.course import Rules
from grader.errors import SandboxError
from grader.sandbox.control import halts
from grader.sandbox.control.bounds import Bounds
from grader.sandbox.control.process import Process
from grader.sandbox.control.watchdog import Watchdog
from grader.sandbox.protocol.framing import HEADER, frame
from grader.sandbox.protocol.messages import (
    Ask,
    Begin,
    Flood,
    Message,
    Reply,
    Request,
    Serve,
    decode_from_student,
)

START_SECONDS = 300  # no student code has run yet, so only a broken machine takes this long
SERVED_CALL_SECONDS = 0.001  # more time for each call of a served helper, which crosses the pipe
MOST_NESTING = 20  # of calls back and forth across the pipe
LARGE_MESSAGE = 2**18  # bytes; a list of empty lists takes 60 times its size to decode


class Connection:
    answer: Callable[[Ask], Reply]  # for the calls that student code makes while the judge waits

    def __init__(self, process: Process, rules: Rules, files: dict[str, bytes]) -> None:
        self._process = process
        self._rules = rules
        self._received = bytearray()
        self._nesting = 0
        self._bounds = Bounds(rules)
        self.watchdog = Watchdog(process, rules, files)
        self.threads = 0  # as the process last reported them
        self.is_serving = self.is_over = False

    def begin(self, begin: Begin) -> list[str]:
        """The guards that the process is under. It can be believed: no student code has run yet."""
        self._send(begin)
        while (body := self._next_body()) is None:
            if not (data := self._process.read(START_SECONDS)):
                raise SandboxError("The sandbox stopped before it ran any student code.")
            self._received += data
        reply = decode_from_student(body)
        assert isinstance(reply, Reply)
        self.watchdog.begin()
        return reply.values

    def begin_check(self, share: float) -> None:
        self._bounds.renew()
        self.watchdog.allow("cpu_seconds", share)

    def close(self) -> int:
        """Stop the process. Gives its exit code, the first time."""
        was_over, self.is_over = self.is_over, True
        return 0 if was_over else self._process.stop()

    def exchange(self, request: Request) -> Reply:
        if isinstance(request, Serve):
            self.is_serving = bool(request.helpers)
        self._send(request)
        return self._await_reply()

    def _send(self, message: Message) -> None:
        if self.is_over:
            raise halts.garbled()
        self._process.write(frame(message))

    def _await_reply(self) -> Reply:
        message = self._receive(bounded=bool(self._nesting))
        if isinstance(message, Ask):
            # Once for all the calls that follow, of which there may be many.
            with nullcontext() if self._nesting else self._bounds.within(self.watchdog.most_left):
                while isinstance(message, Ask):
                    self._answer(message)
                    message = self._receive(bounded=True)
        self.threads = message.threads
        if message.threads > self._rules.threads:
            raise halts.too_many_threads(self._rules)
        return message

    def _answer(self, question: Ask) -> None:
        """What our models and helpers spend on the student's behalf is the student's time."""
        if self._nesting == MOST_NESTING:
            raise halts.garbled()
        if self.is_serving:
            self.watchdog.extend(SERVED_CALL_SECONDS)
        outermost, before = not self._nesting, time.thread_time()
        self._nesting += 1
        try:
            self._send(self.answer(question))
        finally:
            self._nesting -= 1
        self.watchdog.charge(time.thread_time() - before if outermost else 0)

    def _receive(self, bounded: bool) -> Ask | Reply:
        while isinstance(message := self._next_message(bounded), Flood):
            self.watchdog.is_printing = True
        return message

    def _next_message(self, bounded: bool) -> Ask | Reply | Flood:
        while (body := self._next_body()) is None:
            data = self._process.read(self.watchdog.patience)
            if data == b"":
                raise self.watchdog.explain_death(self.close())
            self._received += data or b""
            self.watchdog.inspect_limits(silent=data is None)
        if len(body) < LARGE_MESSAGE or bounded:
            return decode_from_student(body)
        with self._bounds.within(self._rules.load_seconds):
            return decode_from_student(body)

    def _next_body(self) -> bytes | None:
        """None until a whole message has arrived."""
        received = self._received
        if len(received) < HEADER.size:
            return None
        end = HEADER.size + HEADER.unpack_from(received)[0]
        if end > (self._rules.result_mb + 8) * 2**20:
            raise halts.garbled()
        if len(received) < end:
            return None
        body = bytes(received[HEADER.size : end])
        del received[:end]
        return body
