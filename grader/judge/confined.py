"""A submission in the sandbox: loads it statement by statement, and again after any halt."""

import time

from grader.course import Exercise
from grader.errors import SandboxError
from grader.judge import halts
from grader.judge.callbacks import bounded
from grader.judge.halts import Halt
from grader.judge.link import Link
from grader.judge.program import Instruction, Program
from grader.judge.session import Session
from grader.judge.watchdog import INTERVAL, Watchdog
from grader.result import Image, Note
from grader.sandbox.messages import (
    HEADER,
    Ask,
    Begin,
    Message,
    Reply,
    Run,
    Serve,
    decode_from_student,
    frame,
)
from grader.sandbox.nursery import Nursery, is_confined
from grader.sandbox.process import Process
from grader.sandbox.wire import WireError

START_SECONDS = 120  # no student code has run yet, so only a broken machine takes this long
IMPORT_SHARE = 3  # of `load_seconds`: scikit-learn is slow to import on a laptop
# Once top-level code has used this many allowances, each statement gets a sliver of one.
HURRY_AFTER, HURRIED_SHARE = 2, 1 / 16
NO_DEMOS_AFTER, GIVE_UP_AFTER = 6, 20
MOST_FIGURES = 8


class ConfinedSession(Session):
    program: Program

    def __init__(
        self,
        nursery: Nursery,
        exercise: Exercise,
        program: Program,
        files: dict[str, bytes],
        must_confine: bool = False,
    ) -> None:
        super().__init__(exercise.rules, program)
        self._nursery = nursery
        self._exercise = exercise
        self._files = files
        self._must_confine = must_confine
        self._process: Process | None = None
        self._received = bytearray()
        self._halted: set[int] = set()  # statements that are not run again
        self._loaded_before = False
        self._threads = self._threads_at_rest = 0
        nursery.preload(program.document.imports)

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.stop()

    def _prepare(self, share: float) -> None:
        if self._process is None:
            self.load()
        self._watchdog.allow("cpu_seconds", share)

    def _settle(self) -> None:
        if self._process is not None:
            self._watchdog.settle()
            if self._threads > self._threads_at_rest:  # they would spend the next check's time
                self.close()

    def load(self) -> None:
        """Run the top-level code in a new process, without the statements that halted it."""
        started = time.monotonic()
        while True:
            self._start()
            if self._run_program(started):
                break
            self.close()
        self._loaded_before = True
        self._threads_at_rest = self._threads

    def _start(self) -> None:
        process = self._process = self._nursery.start(self.rules, self._files)
        self._watchdog = Watchdog(process, self.rules, sum(map(len, self._files.values())))
        self._received.clear()
        self.link = Link(self._ask)
        self._serving = {}
        document = self.program.document
        module = "__main__" if document.is_notebook else self._exercise.name
        sources = {file: cell.source for file, cell in self.program.cells.items()}
        tasks = list(self._exercise.tasks)
        process.write(frame(Begin(module, document.name, document.is_notebook, tasks, sources)))
        while not self._received:
            if not (data := process.read(START_SECONDS)):
                raise SandboxError("The sandbox stopped before it ran any student code.")
            self._received += data
        self._watchdog.allow("load_seconds")
        self.confinement = [str(guard) for guard in self._await_reply().values]
        if self._must_confine and not is_confined(self.confinement):
            raise SandboxError("The sandbox could not confine student code on this machine.")

    def _run_program(self, started: float) -> bool:
        charged = 0.0
        for index, instruction in enumerate(self.program.instructions):
            halted = len(self._halted)
            # The clock only bounds a file of thousands of statements that are each nearly slow.
            spent = max(halted, (time.monotonic() - started) / self.rules.load_seconds / 3)
            if index in self._halted:
                continue
            if spent >= (NO_DEMOS_AFTER if instruction.is_demo else GIVE_UP_AFTER):
                message = "Top-level code took too long, so some of it was not run."
                self.program.pass_over(instruction.node, Note(message=message))
                continue
            hurried = halted + charged / self.rules.load_seconds >= HURRY_AFTER
            share = IMPORT_SHARE if instruction.is_import else HURRIED_SHARE if hurried else 1
            self._watchdog.allow("load_seconds", share)
            try:
                self._run(instruction)
            except (Halt, WireError) as error:
                halt = error if isinstance(error, Halt) else halts.garbled()
                self._halted.add(index)
                self._pass_over(instruction, f"{halt.message} {halt.detail}".strip(), [])
                return False
            charged += 0 if instruction.is_import else self._watchdog.charged
        return True

    def _run(self, instruction: Instruction) -> None:
        cell = instruction.cell
        draw = not (self._loaded_before or self._halted or cell.images)
        reply = self._exchange(Run(instruction.code, draw, instruction.ends_cell))
        self._watchdog.settle()
        if draw:
            images = [Image("image/png", data) for data in reply.values if type(data) is bytes]
            self.figures = [*self.figures, *((cell.number, i) for i in images)][:MOST_FIGURES]
        if raised := reply.raised:
            if limit := halts.limit_behind(raised, self.rules):
                raise limit
            if raised.builtin != "NotImplementedError":  # a demo of a task not yet written
                text = "there is no keyboard to read" if raised.name == "EOFError" else raised.text
                self._pass_over(instruction, f"{raised.name}: {text[:300]}", raised.frames)

    def _pass_over(self, at: Instruction, message: str, frames: list[tuple[str, int]]) -> None:
        if not self._loaded_before:
            location = self.program.document.locate(at.cell, at.node.lineno)
            location = next(iter(self.program.locate(frames)), location)
            self.program.pass_over(at.node, Note(message=message.rstrip(": "), location=location))

    def _exchange(self, request: Ask | Serve | Run) -> Reply:
        self._send(request)
        return self._await_reply()

    def _send(self, message: Message) -> None:
        if self._process is None:
            raise halts.garbled()
        self._process.write(frame(message))

    def _await_reply(self) -> Reply:
        while isinstance(message := self._receive(), Ask):
            before = time.thread_time()
            with bounded(self.rules):
                answer = self.link.answer(message)
            self._watchdog.charged += time.thread_time() - before
            self._send(answer)
        self._threads = message.threads
        if message.threads > self.rules.threads:
            raise halts.too_many_threads(self.rules)
        return message

    def _receive(self) -> Ask | Reply:
        assert self._process is not None
        received = self._received
        while True:
            if len(received) >= HEADER.size:
                end = HEADER.size + HEADER.unpack_from(received)[0]
                if end > (self.rules.result_mb + 8) * 2**20:
                    raise halts.garbled()
                if len(received) >= end:
                    body = bytes(received[HEADER.size : end])
                    del received[:end]
                    return decode_from_student(body)
            data = self._process.read(INTERVAL)
            if data == b"":
                process, self._process = self._process, None
                raise halts.crashed(process.stop(report=True))
            received += data or b""
            self._watchdog.patrol(silent=data is None)
