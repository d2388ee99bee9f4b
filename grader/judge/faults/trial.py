"""The judge's hold on the process in which one task's code is traced and edited."""

import pickle
from collections.abc import Sequence
from typing import Any

from grader.judge.answers.base import Answers
from grader.judge.examples.worked import Replay
from grader.judge.running.confined import ConfinedSession
from grader.judge.running.outcome import Outcome, run_check
from grader.judge.running.suite import PUBLIC_SEED, CheckItem
from grader.result import CheckStatus, Location, Task
from grader.sandbox.child.faults.trials import Trials

LEAST_SECONDS = 20  # the work is bounded by itself; this is for code that hangs in a library
_START = pickle.dumps(Trials)


class Lost(Exception):
    """The process has ended, or the student's code is of a form that cannot be edited."""


class TaskUnderTrial:
    """`name` is its code's, and `checks` its public ones. The code of `others` is not to blame."""

    def __init__(
        self,
        task: Task,
        name: str,
        checks: Sequence[CheckItem],
        session: ConfinedSession,
        answers: Answers,
        others: list[str],
    ) -> None:
        self.task, self.checks, self.session, self.answers = task, checks, session, answers
        failed = {check.id for check in task.checks if check.status is not CheckStatus.PASSED}
        self.failed = [check for check in checks if check.id in failed]
        if not self.failed and any(not c.hidden and c.id in failed for c in task.checks):
            # Only a side rule is broken, and that is charged to a check of its own.
            self.failed = [check for check in checks if not self._passes_in_place(check)]
        self.examples = answers.examples(task.name, list(checks))
        self._trials: Any = None
        session.go_to((self.failed or checks)[0])
        self._trials = self.ask(
            "__inside__",
            _START,
            name,
            others,
            [*session.program.cells, *(f"/{path}" for path in session.program.modules)],
            pickle.dumps([example.sample for example in self.examples]),
            session.rules.may_change_arguments,
            any(check.status is CheckStatus.TIMEOUT for check in task.checks),
        )
        self.failing = [n for n in self.ask("failing") if 0 <= n < len(self.examples)]
        self.pinned = [n for n in self.failing if any(u.is_pinned for u in self.examples[n].uses)]

    def ask(self, method: str, *args: Any) -> Any:
        """Calls a method of `Trials` there. Nothing that comes back is trusted."""
        share = max(1, LEAST_SECONDS / self.session.rules.cpu_seconds)
        with self.session.attempt(share):
            end = self.session.end
            target = end.module if self._trials is None else self._trials
            if target._endpoint is not end:
                raise Lost
            reply = end.send_calls(target._bound(method), [(args, {})])
            if reply.raised:
                raise Lost(reply.raised)
            return next(end.results(reply, 1))

    def run(self, check: CheckItem, seed: str = PUBLIC_SEED, is_shown: bool = False) -> Outcome:
        answers, self.session.shows_calls = self.answers, is_shown
        operators = None if isinstance(check, Replay) else answers.operator_places(check, seed)
        outcome = run_check(check, self.session, answers.reference, seed, 1, operators, True)
        if outcome.halted:
            raise Lost
        return outcome

    def _passes_in_place(self, check: CheckItem) -> bool:
        self.session.go_to(check)
        return self.run(check).passed

    def locate(self, file: str, line: int) -> Location | None:
        (location,) = self.session.program.locate([(str(file), int(line))])
        return location if location.code else None
