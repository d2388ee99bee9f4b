"""The messages between the judge and one student process, each awaited under the watchdog."""

import time
from contextlib import ExitStack

from grader.course import Rules
from grader.judge import halts
from grader.judge.callbacks import Bounds
from grader.judge.link import Link
from grader.judge.watchdog import Watchdog
from grader.sandbox.messages import (
    HEADER,
    Ask,
    Flood,
    Message,
    Reply,
    Run,
    Serve,
    decode_from_student,
    frame,
)
from grader.sandbox.process import Process

SERVED_CALL_SECONDS = 0.001  # more time for each call of a served helper, which crosses the pipe
MOST_NESTING = 20  # of calls back and forth across the pipe
LARGE_MESSAGE = 2**18  # bytes; a list of empty lists takes 60 times its size to decode


class Conversation:
    """`link` answers the calls that student code makes while the judge waits."""

    def __init__(self, process: Process, link: Link, rules: Rules, files: dict[str, bytes]) -> None:
        self._process = process
        self._rules = rules
        self._received = bytearray()
        self._nesting = 0
        self._bounds = Bounds(rules)
        self.link = link
        self.watchdog = Watchdog(process, rules, files)
        self.threads = 0  # as the process last reported them
        self.is_serving = self.is_over = False

    def begin_check(self, share: float) -> None:
        self.link.revoke()
        self._bounds.renew()
        self.watchdog.allow("cpu_seconds", share)

    def end(self) -> int:
        """Stop the process. Gives its exit code, the first time."""
        was_over, self.is_over = self.is_over, True
        return 0 if was_over else self._process.stop()

    def exchange(self, request: Ask | Serve | Run) -> Reply:
        if isinstance(request, Serve):
            self.is_serving = bool(request.helpers)
        self._send(request)
        return self._await_reply()

    def _send(self, message: Message) -> None:
        if self.is_over:
            raise halts.garbled()
        self._process.write(frame(message))

    def _await_reply(self) -> Reply:
        with ExitStack() as bounds:
            bounded = bool(self._nesting)
            while not isinstance(message := self._receive(bounded), Reply):
                if isinstance(message, Flood):
                    self.watchdog.is_printing = True
                    continue
                if not bounded:  # once for all the calls that follow, of which there may be many
                    bounds.enter_context(self._bounds.within(self.watchdog.most_left))
                    bounded = True
                self._answer(message)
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
            self._send(self.link.answer(question))
        finally:
            self._nesting -= 1
        self.watchdog.charge(time.thread_time() - before if outermost else 0)

    def _receive(self, bounded: bool) -> Ask | Reply | Flood:
        received = self._received
        while True:
            if len(received) >= HEADER.size:
                end = HEADER.size + HEADER.unpack_from(received)[0]
                if end > (self._rules.result_mb + 8) * 2**20:
                    raise halts.garbled()
                if len(received) >= end:
                    body = bytes(received[HEADER.size : end])
                    del received[:end]
                    if end < LARGE_MESSAGE or bounded:
                        return decode_from_student(body)
                    with self._bounds.within(self._rules.load_seconds):
                        return decode_from_student(body)
            data = self._process.read(self.watchdog.patience)
            if data == b"":
                raise halts.crashed(self.end())
            received += data or b""
            self.watchdog.patrol(silent=data is None)
