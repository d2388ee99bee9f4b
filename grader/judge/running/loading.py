"""Decides which top-level statements run and for how long, and remembers what became of them."""

import re
import time
from functools import cached_property

from msgspec import Struct

from grader.course import Exercise
from grader.result import CheckStatus, Location, Note
from grader.sandbox.control import halts
from grader.sandbox.control.halts import Halt
from grader.sandbox.protocol.endpoint import builtin_exception
from grader.sandbox.protocol.messages import Raised, Reply
from grader.submission import syntax
from grader.submission.dependencies import Dependencies
from grader.submission.packages import GATHERING
from grader.submission.program import AfterError, Program

# Times are in allowances of `load_seconds`.
IMPORT_SHARE = 3  # scikit-learn is slow to import on a laptop
NEEDED_SHARE = 4  # for a statement that a task depends on, when the file runs in full
HURRY_AFTER, HURRIED_SHARE = 2, 1 / 16  # once so much is spent, each statement gets only this
ONLY_NEEDED_AFTER, GIVE_UP_AFTER = 6, 20
_SOMETHING_MISSING = ("NameError", "ModuleNotFoundError", "FileNotFoundError")
DEMOS_LEFT_OUT = "Top-level code is slow, so later demos were not run. That costs no points."


class Mishap(Struct):
    """A statement that raised, or that could not import a library."""

    index: int
    raised: Raised | None
    failed_imports: list[str]
    is_deliberate: bool  # it is there to stop the program

    @property
    def is_environmental(self) -> bool:
        """Whether it may well have worked on the student's own machine."""
        kind = builtin_exception(self.raised) if self.raised else ImportError
        return issubclass(kind, OSError | ImportError | EOFError)


class Loading:
    """Tracks which statements failed or halted, so that a new process can leave them out."""

    def __init__(self, exercise: Exercise, program: Program) -> None:
        self._exercise, self._rules, self._program = exercise, exercise.rules, program
        self.is_first = True  # notes and figures come only from the first whole run
        self.halted: dict[int, Halt] = {}
        self.mishaps: dict[int, Mishap] = {}
        self.took_shortcut = False
        self.helper_failures: set[int] = set()  # imports during which a statement was left out
        self.lost_names: list[str] = []  # that no longer mean their function or builtin
        self.replaces_a_library = False
        self._first_seconds = 0.0
        self._causes: dict[int, Note] = {}  # the note that explains each failed statement
        self.restart_clock()
        self.restart()

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self._program.instructions, self._exercise.tasks)

    @property
    def spare(self) -> set[int]:
        """The statements that this mode never runs."""
        return self.dependencies.spare if self._program.mode.only_needed else set()

    def restart_clock(self) -> None:
        self._started = time.monotonic()

    def restart(self) -> None:
        self._charged = 0.0
        self._failed: list[int] = []  # in this process

    def share_for(self, index: int) -> float | None:
        """How long this statement may run. None leaves it out."""
        instruction, mode = self._program.instructions[index], self._program.mode
        if index in self.halted or self._follows_an_error(index) or self._is_left_out(index):
            return None
        if instruction.is_import:
            return IMPORT_SHARE
        if mode.in_full:
            return 1 if index in self.dependencies.demos or self._is_late() else NEEDED_SHARE
        spent = len(self.halted) + self._charged / self._rules.load_seconds
        return HURRIED_SHARE if spent >= HURRY_AFTER else 1

    def _follows_an_error(self, index: int) -> bool:
        after, instructions = self._program.mode.after_error, self._program.instructions
        if after is AfterError.STOP:
            return any(self.mishaps[failed].is_deliberate for failed in self._failed)
        cells = (instructions[failed].cell for failed in self._failed[-1:])
        return after is AfterError.NEXT_CELL and any(c is instructions[index].cell for c in cells)

    def _is_late(self, allowances: float = ONLY_NEEDED_AFTER) -> bool:
        # The clock only bounds a file of thousands of statements that are each nearly slow.
        waited = (time.monotonic() - self._started) / self._rules.load_seconds
        return max(len(self.halted), waited / 3) >= allowances

    def _is_left_out(self, index: int) -> bool:
        instruction, in_full = self._program.instructions[index], self._program.mode.in_full
        if index in self.spare:
            return True
        # Demos get one allowance in all, and after a restart none unless they were quick.
        room = self._rules.load_seconds * (1 if self.is_first else HURRIED_SHARE)
        if not in_full and self._first_seconds >= room and index in self.dependencies.demos:
            self.took_shortcut = True
            if self.is_first and index > min(self.halted, default=-1):
                self._program.remark(Note(message=DEMOS_LEFT_OUT))
            return True
        if not self._is_late():
            return False
        is_kept = instruction.defines or (in_full and index not in self.dependencies.demos)
        if is_kept and not self._is_late(GIVE_UP_AFTER):
            return False
        self.took_shortcut = True
        message = "Top-level code took too long, so some of it was not run."
        self._program.pass_over(instruction.node, Note(message=message))
        return True

    def spend(self, index: int, seconds: float) -> None:
        if not self._program.instructions[index].is_import:
            self._charged += seconds
            self._first_seconds += seconds * self.is_first

    def ran(self, index: int, reply: Reply) -> None:
        instruction = self._program.instructions[index]
        for task in reply.bound if self.is_first else ():
            self._program.note_replacement(task, instruction)
        self._program.bound_by |= dict.fromkeys(reply.bound, instruction)
        self.helper_failures |= {index} if reply.passed_over else set()
        if reply.raised or reply.failed_imports:
            exits = reply.raised is not None and reply.raised.builtin == "SystemExit"
            is_deliberate = exits or syntax.always_raises(instruction.node)
            self.mishaps[index] = Mishap(index, reply.raised, reply.failed_imports, is_deliberate)
            if is_deliberate or not self.mishaps[index].is_environmental:
                self._failed.append(index)
        # The demo of a task not yet written, and a name that only we have left out.
        silent = ["NotImplementedError"] + ["NameError"] * bool(self.spare)
        for raised in filter(None, [*reply.passed_over[:1], reply.raised]):
            if raised.builtin not in silent:
                text = "there is no keyboard to read" if raised.name == "EOFError" else raised.text
                self._note(index, f"{raised.name}: {text[:300]}", raised.frames)

    def halt(self, index: int, halt: Halt, share: float) -> None:
        if halt.status is CheckStatus.TIMEOUT and share == HURRIED_SHARE:
            halt, self.took_shortcut = halts.cut_short(self._rules), True
        self.halted[index] = halt
        self._note(index, f"{halt.message} {halt.detail}".strip(), [])

    def timeouts(self) -> list[int]:
        return [i for i, halt in self.halted.items() if halt.status is CheckStatus.TIMEOUT]

    def place_of(self, index: int) -> Location:
        instruction = self._program.instructions[index]
        return self._program.document.locate(instruction.cell, instruction.node.lineno)

    def _note(self, index: int, message: str, frames: list[tuple[str, int]]) -> None:
        if self.is_first:
            location = next(iter(self._program.locate(frames)), self.place_of(index))
            is_shown = location.cell != GATHERING
            note = Note(message=message.rstrip(": "), location=location if is_shown else None)
            cause = self._cause_of(note)
            self._program.pass_over(self._program.instructions[index].node, note, cause)
            self._causes[index] = cause or note

    def _cause_of(self, note: Note) -> Note | None:
        """The failure that left this name unbound, or an earlier one for lack of the same thing."""
        if unbound := re.match(r"NameError: name '(\w+)' is not defined", note.message):
            for index, cause in reversed(self._causes.items()):
                if self._program.instructions[index].usage.may_bind(unbound[1]):
                    return cause
            if syntax_error := self._program.syntax_error_behind(unbound[1]):
                return syntax_error
        if not note.message.startswith(_SOMETHING_MISSING):
            return None
        return next(
            (cause for cause in self._causes.values() if cause.message == note.message), None
        )
