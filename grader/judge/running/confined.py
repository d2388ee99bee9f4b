"""A submission in the sandbox: loads it statement by statement, and again after any halt."""

import marshal
import re
import time
from functools import cached_property

from grader.course import Exercise
from grader.course.modules import data_folder_of
from grader.errors import SandboxError
from grader.judge.running.judge_end import JudgeEnd
from grader.judge.running.session import Session
from grader.result import CheckStatus, Image, Note
from grader.sandbox.control import halts
from grader.sandbox.control.connection import Connection
from grader.sandbox.control.halts import Halt
from grader.sandbox.control.launcher import Launcher, is_confined
from grader.sandbox.protocol.messages import (
    Ask,
    Begin,
    Reply,
    Run,
    Serve,
)
from grader.sandbox.protocol.values import WireError
from grader.submission.demos import find_demos
from grader.submission.document import Document
from grader.submission.program import Instruction, Program

IMPORT_SHARE = 3  # of `load_seconds`: scikit-learn is slow to import on a laptop
# Once top-level code has used this many allowances, each statement gets a sliver of one.
HURRY_AFTER, HURRIED_SHARE = 2, 1 / 16
ONLY_DEFINE_AFTER, GIVE_UP_AFTER = 6, 20
DEMOS_LEFT_OUT = "Top-level code is slow, so later demos were not run. That costs no points."
MOST_FIGURES, MOST_FIGURE_BYTES = 8, 3 * 2**20


def _imports(document: Document, files: dict[str, bytes]) -> set[str]:
    """With those of its helper modules, so that no time limit has to cover a slow import."""
    names = set(document.imports)
    for name in document.imports:
        source = files.get(f"{name.replace('.', '/')}.py", b"").decode(errors="replace")
        names.update(re.findall(r"^[ \t]*(?:from|import) ([\w.]+)", source, re.MULTILINE))
    return names


class ConfinedSession(Session):
    program: Program

    def __init__(
        self,
        launcher: Launcher,
        exercise: Exercise,
        program: Program,
        files: dict[str, bytes],
        must_confine: bool = False,
    ) -> None:
        super().__init__(exercise.rules, program)
        self.data_folder = data_folder_of(exercise)
        self._launcher = launcher
        self._exercise = exercise
        self._files = files
        self._must_confine = must_confine
        self._is_running = False
        self._halted: set[int] = set()  # statements that are not run again
        self._loaded_before = False
        self._first_load_seconds = 0.0
        self._threads_at_rest = 0
        self._sweeps_always = False
        launcher.preload(_imports(program.document, files))

    def close(self) -> None:
        if self._is_running:
            self._is_running = False
            self._connection.close()

    def _prepare(self, share: float) -> None:
        if not self._is_running:
            self.load()
        self.end.revoke()
        self._connection.begin_check(share)

    def _settle(self) -> None:
        if self._is_running:
            self._watchdog.settle()
            # Threads left running would spend the next check's time.
            if self._connection.threads > self._threads_at_rest:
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
        self._threads_at_rest = self._connection.threads

    def _start(self) -> None:
        process = self._launcher.start(self.rules, self._files)
        self.end = JudgeEnd(self._ask)
        self.end.room = self.rules.result_mb * 2**20
        self._connection = Connection(process, self.rules, self._files)
        self._connection.answer = self.end.answer
        self._watchdog = self._connection.watchdog
        self._is_running, self._serving = True, {}
        document = self.program.document
        module = "__main__" if document.is_notebook else self._exercise.name
        sources = {file: cell.source for file, cell in self.program.cells.items()}
        tasks = list(self._exercise.tasks)
        begin = Begin(module, document.name, document.is_notebook, tasks, sources)
        self.confinement = self._connection.begin(begin)
        if self._must_confine and not is_confined(self.confinement):
            raise SandboxError("The sandbox could not confine student code on this machine.")

    def _run_program(self, started: float) -> bool:
        """False if a statement halted the process, which must then start again without it."""
        charged = 0.0
        threaded = None  # the last statement to leave a thread running
        for index, instruction in enumerate(self.program.instructions):
            if self._skips(index, started):
                continue
            threads = self._connection.threads
            if halt := self._run_within(instruction, self._share_for(instruction, charged)):
                return self._leave_out(index, halt)
            charged += 0 if instruction.is_import else self._watchdog.charged
            threaded = index if self._connection.threads > threads else threaded
        return self._ends_quietly(threaded)

    def _skips(self, index: int, started: float) -> bool:
        if index in self._halted:
            return True
        if self._is_done_with_demos and index in self._demos:
            if not self._loaded_before and index > min(self._halted, default=-1):
                self.program.remark(Note(message=DEMOS_LEFT_OUT))
            return True
        instruction = self.program.instructions[index]
        # The clock only bounds a file of thousands of statements that are each nearly slow.
        spent = max(len(self._halted), (time.monotonic() - started) / self.rules.load_seconds / 3)
        if is_late := spent >= (GIVE_UP_AFTER if instruction.defines else ONLY_DEFINE_AFTER):
            message = "Top-level code took too long, so some of it was not run."
            self.program.pass_over(instruction.node, Note(message=message))
        return is_late

    def _share_for(self, instruction: Instruction, charged: float) -> float:
        is_hurried = len(self._halted) + charged / self.rules.load_seconds >= HURRY_AFTER
        return IMPORT_SHARE if instruction.is_import else HURRIED_SHARE if is_hurried else 1

    def _run_within(self, instruction: Instruction, share: float) -> Halt | None:
        self._watchdog.allow("load_seconds", share)
        try:
            self._run(instruction)
        except WireError:
            return halts.garbled()
        except Halt as halt:
            is_cut_short = share == HURRIED_SHARE and halt.status is CheckStatus.TIMEOUT
            return halts.cut_short(self.rules) if is_cut_short else halt
        finally:
            self._count_time(instruction)
        return None

    def _count_time(self, instruction: Instruction) -> None:
        if not (self._loaded_before or instruction.is_import):
            self._first_load_seconds += self._watchdog.charged

    @property
    def _is_done_with_demos(self) -> bool:
        """They get one allowance in all, and after a restart none unless they were quick."""
        share = HURRIED_SHARE if self._loaded_before else 1
        return self._first_load_seconds >= self.rules.load_seconds * share

    @cached_property
    def _demos(self) -> set[int]:
        return find_demos(self.program.instructions, self._exercise.tasks)

    def _ends_quietly(self, threaded: int | None) -> bool:
        """No check must pay for a full disk or a busy thread that top-level code left behind."""
        self._watchdog.allow("load_seconds", HURRIED_SHARE if self._halted else 1)
        try:
            if not self._sweeps_always:
                self._watchdog.settle(surely=True)
            if self._connection.threads and threaded is not None:
                self._watchdog.await_rest()
        except Halt as halt:
            return self._leave_out(threaded or 0, halt)
        return True

    def _leave_out(self, index: int, halt: Halt) -> bool:
        if not self._sweeps_always and halt.message == halts.out_of_disk(self.rules).message:
            self._sweeps_always = True  # an earlier statement may be at fault, so look again
            return False
        self._halted.add(index)
        message = f"{halt.message} {halt.detail}".strip()
        self._pass_over(self.program.instructions[index], message, [])
        return False

    def _run(self, instruction: Instruction) -> None:
        cell = instruction.cell
        draw = not (self._loaded_before or self._halted or cell.images)
        reply = self._exchange(Run(marshal.dumps(instruction.code), draw, instruction.ends_cell))
        self._watchdog.settle(self._sweeps_always)
        if draw:
            drawn = (data for data in reply.values[:MOST_FIGURES] if type(data) is bytes)
            images = [Image("image/png", data) for data in drawn if len(data) < MOST_FIGURE_BYTES]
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
        return self._connection.exchange(request)
