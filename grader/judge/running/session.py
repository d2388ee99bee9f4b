"""A solution under test, as the judge sees it, wherever its code runs."""

import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

from grader.checks.console import Console
from grader.checks.student import Student
from grader.course import Exercise, Rules
from grader.course.data_folder import DataFolder
from grader.judge.running.judge_end import JudgeEnd
from grader.judge.running.laps import timed_by
from grader.judge.running.objects import OperatorPlaces
from grader.result import Image
from grader.sandbox.child.open_figures import OpenFigures
from grader.sandbox.control import halts
from grader.sandbox.protocol.messages import MOST_OUTPUT, Ask, Reply, Serve
from grader.sandbox.protocol.values import Packer, WireError
from grader.submission.program import Program

MOST_PRINTED = 2000


class Session(ABC):
    """`end.calls_made`, `printed` and `failed_imports` cover the latest `attempt`."""

    def __init__(self, rules: Rules, program: Program | None = None) -> None:
        self.rules = rules
        self.program = program
        self.confinement: list[str] = []
        self.figures: list[tuple[int | None, Image]] = []  # with the cell that drew each
        self.printed = ""
        self.failed_imports: list[str] = []
        self.helpers_called: set[str] = set()
        self.is_untouched: Callable[[str], bool] = lambda task: False  # as it was handed out
        self.shows_calls = True  # false while only verdicts are wanted, which are much quicker
        self.end = JudgeEnd(self._ask)
        self.data_folder: DataFolder | None = None  # where the checks themselves run
        self._console: Console | None = None
        self._has_asked = True  # in this attempt
        self._wanted: dict[str, Callable[..., Any] | None] = {}
        self._serving: dict[str, Callable[..., Any] | None] = {}

    @abstractmethod
    def _exchange(self, request: Ask | Serve) -> Reply: ...

    @abstractmethod
    def peer(self, exercise: Exercise) -> "Session":
        """The reference, run in the same way, so that their times can be compared."""

    def _prepare(self, share: float) -> None:  # noqa: B027
        """Be ready for calls, with this share of the time limit."""

    def _settle(self) -> None:  # noqa: B027
        """The attempt is over."""

    def go_to(self, check: Any) -> None:  # noqa: B027
        """Run the program as far as this check needs. None is the end of the public checks."""

    def close(self) -> None:  # noqa: B027
        """Drop the process, if any. The next attempt gets a new one."""

    def stopwatch(self, least_allowed: float) -> Callable[[], float]:
        """Starts to count the seconds that the solution spends. The result reads them."""
        start = time.process_time()
        return lambda: time.process_time() - start

    def serve(self, helpers: Mapping[str, Callable[..., Any] | None]) -> None:
        """From the next attempt on, these stand in for the student's helpers. None only watches."""
        self._wanted = dict(helpers)
        self.helpers_called = set()

    @contextmanager
    def attempt(
        self,
        share: float = 1,
        operators: OperatorPlaces | None = None,
        console: Console | None = None,
    ) -> Iterator[Student]:
        """One check, probe or picture, with its own allowance of time."""
        try:
            try:
                self.end.calls_made.clear()
                self._prepare(share)
                if self._wanted or self._serving:
                    self._switch_helpers()
                self.printed, self.failed_imports = "", []
                self.end.open(operators or OperatorPlaces())
                self._console, self._has_asked = console, False
                (figures := OpenFigures()).begin_check()  # the reference draws in this process
                try:
                    folder = self.data_folder.entered() if self.data_folder else nullcontext()
                    with folder, timed_by(self, student := Student(self.end)):
                        yield student
                finally:
                    self.end.is_open = False
                    figures.end_check()
                    if self.end.halt:
                        raise self.end.halt
            except WireError:
                raise halts.garbled() from None
            except Exception:
                self._settle()
                raise
            self._settle()
        except halts.Halt:
            self.close()
            raise

    def _switch_helpers(self) -> None:
        self.end.revoke()
        packer = Packer(self.end.refer)
        self._exchange(Serve({name: packer.pack(h) for name, h in self._wanted.items()}))
        self._serving = self._wanted

    def _ask(self, question: Ask) -> Reply:
        console, self._console = self._console, None  # a call within this one shares its streams
        question.typed = console.unread if console else None
        question.begins_check, self._has_asked = not self._has_asked, True
        reply = self._exchange(question)
        if console:
            self._console, console.unread = console, console.unread[reply.read :]
            console.output = (console.output + reply.output)[:MOST_OUTPUT]
        self.printed = (self.printed + reply.printed)[:MOST_PRINTED]
        self.failed_imports = [*self.failed_imports, *reply.failed_imports][:100]
        if self.end.echoes:
            sys.stdout.write(reply.printed)
        self.helpers_called |= self._wanted.keys() & reply.helpers
        if reply.forbidden and self.rules.forbidden:
            halt = halts.forbidden(self.rules, reply.forbidden[:200])
            halt.raised = reply.raised
            raise halt
        if reply.raised and (limit := halts.limit_behind(reply.raised, self.rules)):
            raise limit
        return reply
