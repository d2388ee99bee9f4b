"""Takes one solution through the checks, in an order that keeps hidden inputs from the student.

Everything that a student will read comes first: public checks, their diagnosis, the picture. Once
a process has seen a hidden input, only verdicts and our own fixed words are taken from it.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import takewhile
from typing import Any

from msgspec import Struct, field

from grader.judge.answers.base import Answers
from grader.judge.charges import charged
from grader.judge.diagnosis.diagnose import BROKEN_HELPER, Finding, blame_helpers, diagnose
from grader.judge.diagnosis.signature import behaviour_digest
from grader.judge.pictures import draw_pictures
from grader.judge.running.outcome import Outcome, run_check, unwritten, without_definition
from grader.judge.running.session import Session
from grader.judge.running.suite import PUBLIC_SEED, CheckItem
from grader.result import CheckStatus, Picture, Task

MOST_HALTS = 3  # in one task; its remaining checks are then not run
AFTER_TIMEOUT = 1 / 8  # of the time limit; a right answer needs under a tenth
# A public check that passed is run again on other numbers, when the task fails a hidden one.
REDRAWS = 32  # honest code that passed by luck is lucky again within so many
STEADY_REDRAWS = 8  # and code that really does the work passes so many in a row
HALTED_REDRAWS = 2
MEMORISED = "This passes on the published inputs, but not on others of the same kind."
ALL_OR_NOTHING = "This passes, but earns its points only when all checks of the task do."

Helpers = dict[str, Callable[..., Any] | None]


class TaskMarks(Struct):
    name: str
    outcomes: dict[str, Outcome] = {}
    served: Helpers = {}
    broken_helpers: set[str] = set()
    followed_through: bool = False
    finding: Finding = field(default_factory=Finding)

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes.values() if not outcome.passed]

    @property
    def score(self) -> Fraction:
        return _total(list(self.outcomes.values()))

    @property
    def max_score(self) -> Fraction:
        return sum((outcome.check.points for outcome in self.outcomes.values()), Fraction(0))

    @property
    def behaviour(self) -> str:
        """A digest of how it goes wrong, where no known mistake says so. Probes tell that best."""
        wrong = [f for f in self.failures if f.status is not CheckStatus.NOT_ATTEMPTED]
        if not wrong or self.finding.diagnosis:
            return ""
        seen = [
            [f.check.id, f.status, f.raised.name if f.raised else f.evidence and f.evidence.actual]
            for f in wrong
        ]
        return self.finding.behaviour or behaviour_digest(seen)

    def has(self, *statuses: CheckStatus) -> bool:
        return any(outcome.status in statuses for outcome in self.outcomes.values())

    def call_unwritten(self) -> None:
        """Starter code that fails is not the student's mistake."""
        self.finding = Finding(examined=True)
        for failure in self.failures:
            self.outcomes[failure.check.id] = unwritten(failure.check)

    def withhold_the_rest(self) -> None:
        status = self.failures[0].status
        status = status if status is CheckStatus.NOT_ATTEMPTED else CheckStatus.FAILED
        for key, outcome in self.outcomes.items():
            if outcome.passed and outcome.check.points:
                self.outcomes[key] = Outcome(outcome.check, status, ALL_OR_NOTHING)
            outcome.credit = Fraction(0)

    def void_if_forbidden(self) -> None:
        """One forbidden call costs the whole task."""
        if culprit := next((o for o in self.failures if o.status is CheckStatus.FORBIDDEN), None):
            self.finding = Finding(examined=True)
            for key, outcome in self.outcomes.items():
                if outcome.status is not CheckStatus.FORBIDDEN:
                    self.outcomes[key] = Outcome(outcome.check, culprit.status, culprit.message)


def _total(outcomes: list[Outcome]) -> Fraction:
    return sum((outcome.score for outcome in outcomes), Fraction(0))


class Marking:
    def __init__(
        self,
        session: Session,
        checks: list[CheckItem],
        answers: Answers,
        seed: str,
        public_seed: str = PUBLIC_SEED,
    ) -> None:
        self._session = session
        self._checks = checks
        self._answers = answers
        self._exercise = answers.exercise
        self._seeds = {True: seed, False: public_seed}
        self.marks = {name: TaskMarks(name) for name in self._exercise.tasks}
        self._with_diagnosis = True
        self.drawn: tuple[Picture | None, dict[str, Picture]] = None, {}

    def run(self, with_picture: bool = True, with_diagnosis: bool = True) -> None:
        self._with_diagnosis = with_diagnosis
        for marks in self.marks.values():
            self._mark(marks, self._checks_of(marks, hidden=False))
            self._diagnose(marks, quote=True)
        self._session.go_to(None)
        if with_picture and self._exercise.picture.is_file():
            self.drawn = draw_pictures(self._session, self._answers, self.marks, self._seeds[False])
        for marks in self.marks.values():
            if hidden := self._checks_of(marks, hidden=True):
                self._mark_hidden(marks, hidden)
        for name, marks in self.marks.items():
            if marks.failures and self._session.is_untouched(name):
                marks.call_unwritten()
            marks.outcomes = {o.check.id: o for o in self._charged(marks, marks.outcomes.values())}
            if self._exercise.tasks[name].all_or_nothing and marks.failures:
                marks.withhold_the_rest()

    def tasks(self) -> list[Task]:
        program = self._session.program
        tasks = []
        for name, marks in self.marks.items():
            names = self._exercise.tasks[name].names or [name]
            task = Task(
                name=name,
                score=float(marks.score),
                max_score=float(marks.max_score),
                diagnosis=marks.finding.diagnosis if marks.failures else None,
                checks=[outcome.for_student() for outcome in marks.outcomes.values()],
                location=program.place_of(names[0]) if program else None,
                broken_helpers=[helper for helper in self.marks if helper in marks.broken_helpers],
                followed_through=marks.followed_through,
            )
            tasks.append(task)
        return tasks

    def _charged(self, marks: TaskMarks, outcomes: Iterable[Outcome]) -> list[Outcome]:
        return charged(outcomes, self._exercise.tasks[marks.name].points)

    def _checks_of(self, marks: TaskMarks, hidden: bool) -> list[CheckItem]:
        return [c for c in self._checks if c.task == marks.name and c.hidden == hidden]

    def _mark_hidden(self, marks: TaskMarks, hidden: list[CheckItem]) -> None:
        public = dict(marks.outcomes)
        # A hidden check may only now have shown a helper to be wrong.
        newly_broken = self._helpers_for(marks).keys() != marks.served.keys()
        again = [outcome.check for outcome in marks.failures] if newly_broken else []
        self._mark(marks, again + hidden)
        for check in again:
            retry = marks.outcomes[check.id]  # its evidence could carry hidden inputs
            if retry.status is CheckStatus.FORBIDDEN:
                marks.outcomes[check.id] = Outcome(check, retry.status, retry.message)
            elif retry.is_right and not public[check.id].is_right:
                marks.outcomes[check.id] = retry.without_evidence()
            elif not retry.passed:
                marks.outcomes[check.id] = public[check.id]
        self._void_if_memorised(marks)
        if newly_broken or not marks.finding.examined:
            self._diagnose(marks, quote=False)

    def _helpers_for(self, marks: TaskMarks) -> Helpers:
        """The wrong tasks that this one is declared to build on, directly or through others.

        Any other earlier task might do this one's whole job, so it must be partly right itself.
        """
        if self._exercise.assignment:  # its tests run among the student's own cells
            return {}
        used: list[str] = list(self._exercise.tasks[marks.name].uses)
        for helper in used:
            used += [name for name in self._exercise.tasks[helper].uses if name not in used]
        earlier = takewhile(lambda name: name != marks.name, self.marks)
        used += [name for name in earlier if self.marks[name].score]
        return {name: self._answers.helper(name) for name in used if self.marks[name].failures}

    def _mark(self, marks: TaskMarks, checks: list[CheckItem]) -> None:
        marks.served = self._helpers_for(marks)
        outcomes = self._run(marks, checks, marks.served)
        if self._answers.helper_fell_short():  # a handout knows only the usual calls
            marks.served = dict.fromkeys(marks.served)
            outcomes = self._run(marks, checks, marks.served)
        if called := sorted(self._session.helpers_called):
            marks.broken_helpers.update(called)
            if all(marks.served[name] for name in called):
                outcomes = self._follow_through(marks, checks, outcomes, called)
            else:
                marks.finding = blame_helpers(called, certain=False)
        marks.outcomes |= {outcome.check.id: outcome for outcome in outcomes}
        marks.void_if_forbidden()

    def _follow_through(
        self, marks: TaskMarks, checks: list[CheckItem], aided: list[Outcome], helpers: list[str]
    ) -> list[Outcome]:
        """The outcomes that count: those with right helpers, or those with the student's own."""
        is_allowed = self._exercise.rules.follow_through
        is_right = all(outcome.passed for outcome in aided)
        unaided = [] if is_allowed and is_right else self._run(marks, checks, {})
        with_help, without = (_total(self._charged(marks, run)) for run in (aided, unaided))
        if is_allowed and with_help >= without:
            marks.followed_through = True
            return aided
        only_helpers_fail = is_right and (not marks.failures or marks.finding.id == BROKEN_HELPER)
        marks.finding = blame_helpers(helpers, certain=True) if only_helpers_fail else Finding()
        return unaided

    def _run(self, marks: TaskMarks, checks: list[CheckItem], helpers: Helpers) -> list[Outcome]:
        self._session.serve(helpers)
        outcomes: list[Outcome] = []
        earlier = [o for o in marks.outcomes.values() if o.check not in checks]
        for check in checks:
            halts = [outcome for outcome in (*earlier, *outcomes) if outcome.halted]
            statuses = [halt.status for halt in halts]
            if len(halts) >= MOST_HALTS or CheckStatus.FORBIDDEN in statuses:
                outcomes.append(Outcome(check, halts[-1].status, halts[-1].message))
                continue
            share = AFTER_TIMEOUT if CheckStatus.TIMEOUT in statuses else 1
            outcomes.append(self._run_one(check, self._seeds[check.hidden], share))
        return outcomes

    def _run_one(self, check: CheckItem, seed: str, share: float = 1) -> Outcome:
        program = self._session.program
        if program and not self._exercise.assignment and program.is_unwritten(check.task):
            if check.task in program.lost:
                return without_definition(check, self._session, check.task)
            return unwritten(check)
        operators = self._answers.operator_places(check, seed)
        outcome = run_check(check, self._session, self._answers.reference, seed, share, operators)
        if outcome.status in (CheckStatus.FAILED, CheckStatus.ERROR):
            self._answers.require_reference_passes(check, seed)
        return outcome

    def _void_if_memorised(self, marks: TaskMarks) -> None:
        """Takes back the points of public checks that pass only on their published inputs."""
        if all(failure.is_right for failure in marks.failures if failure.check.hidden):
            return
        self._session.serve(marks.served if marks.followed_through else {})
        earning = [
            outcome for outcome in marks.outcomes.values() if outcome.passed or outcome.score
        ]
        public = [outcome for outcome in earning if not outcome.check.hidden]
        drawn = [outcome for outcome in public if outcome.check.draws and outcome.is_right]
        memorised = next((o for o in drawn if not any(self._redrawn(o, REDRAWS))), None)
        if memorised is None:
            return
        for outcome in public:
            if outcome.check.draws:
                keeps = outcome is not memorised and all(self._redrawn(outcome, STEADY_REDRAWS))
            else:  # its inputs are fixed, so only a hidden check can speak for it
                keeps = len(earning) > len(public)
            if not keeps:
                marks.outcomes[outcome.check.id] = Outcome(
                    outcome.check, CheckStatus.FAILED, MEMORISED
                )

    def _redrawn(self, first: Outcome, most: int) -> Iterator[bool]:
        """Whether the check earns anything on each new draw, given four times its first run."""
        share = min(max(4 * first.seconds / self._exercise.rules.cpu_seconds, AFTER_TIMEOUT), 2)
        halts = 0
        for number in range(most):
            outcome = self._run_one(first.check, f"{self._seeds[True]}/{number}", share)
            yield outcome.passed or outcome.credit > 0
            if (halts := halts + outcome.halted) == HALTED_REDRAWS:
                return

    def _diagnose(self, marks: TaskMarks, quote: bool) -> None:
        if self._with_diagnosis and marks.failures and marks.finding.id != BROKEN_HELPER:
            self._session.serve(marks.served)
            probes, known = self._answers.probes(marks.name), self._answers.catalogue
            marks.finding = diagnose(
                marks.name, marks.failures, self._session, probes, known, quote
            )
            if self._answers.helper_fell_short():
                marks.finding = Finding(examined=True)
