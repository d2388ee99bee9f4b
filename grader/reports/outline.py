"""What feedback says and in which order, for the terminal, the page and the notebook alike.

One bug gets one complaint: a task leads with a single failed check, and a task that fails for
another's fault only points there. Sentences are plain text, with `code` in backticks.
"""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from grader.result import (
    Cell,
    Check,
    CheckStatus,
    Evidence,
    Location,
    Note,
    Result,
    Status,
    Step,
    Task,
    format_points,
)

_BROKEN_HELPER = "broken-helper"
# The titles that the gradebook gives its decisions on a task, after the task's name.
_DECIDED = r"(?: set to \S+|: full marks for everyone| is (dropped)| counts for (\S+))"
_MARKED = re.compile(r"(.+): ([\d.]+) of ([\d.]+)(?:, for an earlier answer)?", re.DOTALL)
_HEADLINES = {
    Status.MISSING: "No work was found",
    Status.UNREADABLE: "The file could not be read",
    Status.GRADER_FAULT: "Not graded",
}
_REMEDIES = {
    Status.MISSING: "Save your work as `{0}.py` or `{0}.ipynb`, and have it graded again.",
    Status.UNREADABLE: "Save it again from your editor as `{0}.py` or `{0}.ipynb`.",
    Status.GRADER_FAULT: "Please tell the course's staff.",
}


class MarkedAnswer(Struct):
    score: float
    max_score: float


class TaskOutline(Struct):
    task: Task
    checks: list[Check]
    lead: Check | None  # the one failure that is shown in full
    cause: str = ""  # the earlier task whose fault explains this one's failures
    remark: str = ""  # how the task stands to other tasks
    notes: list[Note] = []  # on its definition
    # The points, as staff's decisions leave them.
    score: float = 0
    max_score: float = 0
    decisions: list[str] = []
    is_excused: bool = False  # staff have left nothing to gain by fixing it

    @property
    def state(self) -> str:
        is_short = self.score < self.max_score - 1e-9
        if self.is_excused and not self.task.passed:
            return "decided"
        if self.decisions and self.task.passed and (is_short or not self.max_score):
            return "decided"
        if not self.checks:
            return "unchecked"
        if not self.task.attempted:
            return "not attempted"
        if self.task.passed:
            return "passed"
        return "waiting" if self.cause else "failed"

    @property
    def tally(self) -> str:
        if self.state == "not attempted":
            return self.state
        if not self.checks:
            return "no public checks"
        passed = sum(check.status is CheckStatus.PASSED for check in self.checks)
        return f"{passed} of {len(self.checks)} checks passed"

    @property
    def input(self) -> Evidence | None:
        """The smallest input that is known to fail."""
        return self.task.example or (self.lead.evidence if self.lead else None)

    @property
    def line(self) -> Location | None:
        """The line that was shown to be at fault, or else the one that raised."""
        found = (self.input, self.lead.evidence if self.lead else None)
        return self.task.fault or next((e.trace[-1] for e in found if e and e.trace), None)

    @property
    def diagnosis(self) -> str:
        diagnosis = self.task.diagnosis
        return diagnosis.message if diagnosis and not self.cause else ""

    @property
    def other_failures(self) -> list[Check]:
        return [c for c in self.checks if c.status is not CheckStatus.PASSED and c is not self.lead]


class Outline:
    """`revealed` replaces hidden checks with their full form, for staff."""

    def __init__(
        self,
        result: Result,
        revealed: Mapping[str, Check] | None = None,
        answers: Mapping[str, Sequence[Cell]] | None = None,
    ) -> None:
        self.result = result
        self.questions = {name: bool(cells) for name, cells in (answers or {}).items()}
        titles = (_MARKED.fullmatch(d.title) for d in result.decisions if d.kind == "written")
        self.marked = {
            found[1]: MarkedAnswer(*map(float, found.group(2, 3))) for found in titles if found
        }
        self.tasks: list[TaskOutline] = []
        for task in result.tasks:
            checks = [(revealed or {}).get(check.id, check) for check in task.checks]
            outline = TaskOutline(task, checks, _lead(checks))
            outline.notes = [n for n in result.notes if _is_about_definition(n, task)]
            self._apply_decisions(outline)
            self._relate(outline)
            self.tasks.append(outline)

    @property
    def headline(self) -> str:
        """For a submission that was not graded."""
        return _HEADLINES.get(self.result.status, "")

    @property
    def remedy(self) -> str:
        return _REMEDIES.get(self.result.status, "").format(self.result.exercise)

    @property
    def scope(self) -> str:
        if not self.result.public_only:
            return ""
        points = format_points(self.result.hidden_points)
        more = "1 more point depends" if points == "1" else f"{points} more points depend"
        rest = f" {more} on hidden checks." if self.result.hidden_points else ""
        return f"This score covers the public checks only.{rest}"

    @property
    def next(self) -> TaskOutline | None:
        """Work that is begun comes before work that is not, and a wrong helper before both."""
        failing = {o.task.name: o for o in self.tasks if not (o.task.passed or o.is_excused)}
        ranked = sorted(failing.values(), key=lambda o: (not o.max_score, not o.task.attempted))
        if not ranked:
            return None
        root = ranked[0]
        for outline in reversed(failing.values()):
            if outline.task.name in (root.cause, *root.task.broken_helpers):
                root = outline
        return root

    @property
    def next_step(self) -> str:
        if outline := self.next:
            return f"{'Fix' if outline.task.attempted else 'Write'} `{outline.task.name}`."
        if self.unanswered:
            return f"Answer `{self.unanswered}`."
        if not any(outline.checks for outline in self.tasks):
            return "Nothing here is checked automatically." if not self.result.decisions else ""
        if any(outline.state == "decided" for outline in self.tasks):
            return "Staff have set this mark."
        return f"Every {'public ' if self.result.public_only else ''}check passes."

    @property
    def unanswered(self) -> str:
        """The first blank question, unless staff have the work already."""
        blank = (name for name, is_answered in self.questions.items() if not is_answered)
        return "" if self.result.decisions else next(blank, "")

    @property
    def has_work_left(self) -> bool:
        return bool(self.next or self.unanswered)

    @property
    def notes(self) -> list[Note]:
        """Without those that a task already shows as its error."""
        shown = {_error_of(outline.lead) for outline in self.tasks if outline.state != "decided"}
        return [note for note in self.result.notes if not shown & _errors_in(note)]

    def _apply_decisions(self, outline: TaskOutline) -> None:
        task, result = outline.task, self.result
        outline.score, outline.max_score = task.score, task.max_score
        for decision in (d for d in result.decisions if d.kind == "override"):
            if found := re.fullmatch(re.escape(task.name) + _DECIDED, decision.title):
                outline.score += decision.change
                outline.max_score = 0 if found[1] else float(found[2] or outline.max_score)
                outline.decisions.append(decision.title)
                outline.is_excused = outline.score >= outline.max_score - 1e-9
            elif decision.title.startswith("Total set to"):
                outline.is_excused |= (result.score or 0) >= result.max_score
        outline.score = round(outline.score, 9) + 0.0

    def _relate(self, outline: TaskOutline) -> None:
        task, error = outline.task, _error_of(outline.lead)
        earlier = (o for o in self.tasks if not o.is_excused)
        twin = next((o for o in earlier if error and _error_of(o.lead) == error), None)
        helpers = " and ".join(f"`{name}`" for name in task.broken_helpers)
        if outline.state == "decided":
            return
        if task.diagnosis and task.diagnosis.id == _BROKEN_HELPER and task.broken_helpers:
            outline.cause, outline.remark = task.broken_helpers[0], task.diagnosis.message
        elif twin:
            outline.cause = twin.task.name
            outline.remark = f"This stops at the same error as `{outline.cause}`. Fix that first."
        elif task.followed_through:
            outline.remark = f"Marked with a right {helpers} in place of yours, so " + (
                "it keeps its points." if task.passed else "what fails here is its own fault."
            )
        elif helpers and not task.passed:
            outline.remark = f"This task also calls {helpers}, which must be fixed first."


def _lead(checks: list[Check]) -> Check | None:
    """Checks come smallest first. One with a counterexample teaches more than one without."""
    failures = [check for check in checks if check.status is not CheckStatus.PASSED]
    failures.sort(key=lambda c: (c.evidence is None, c.status is CheckStatus.NOT_ATTEMPTED))
    return failures[0] if failures else None


def _error_of(check: Check | None) -> tuple[str, object] | None:
    evidence = check.evidence if check else None
    return (evidence.error, evidence.trace[-1]) if evidence and evidence.trace else None


def _errors_in(note: Note) -> set[tuple[str, object]]:
    """A note's last line may count the statements that failed with it."""
    return {(words, note.location) for words in (note.message, note.message.rpartition("\n")[0])}


def _is_about_definition(note: Note, task: Task) -> bool:
    return note.location == task.location and note.message.startswith(f"`{task.name}` ")


def changes_of(step: Step) -> list[str]:
    return [
        f"{name} {value}" if name in ("returns", "raises") else f"{name} = {value}"
        for name, value in step.values.items()
    ]


def evidence_rows(source: Check | Evidence | None) -> list[tuple[str, str]]:
    """The counterexample's parts by label. The student's lines are in `evidence.trace`."""
    if (evidence := source.evidence if isinstance(source, Check) else source) is None:
        return []
    repeats = evidence.difference == f"Expected {evidence.expected}, got {evidence.actual}."
    rows = (
        ("Call", evidence.call),
        ("Expected", evidence.expected),
        ("Actual", evidence.actual),
        ("Difference", "" if repeats else evidence.difference),
        ("Printed", evidence.printed.rstrip()),
        ("Error", evidence.error),
    )
    return [(label, text) for label, text in rows if text]


def signed(points: float) -> str:
    return f"{'+' if points > 0 else '-'}{format_points(abs(points))}" if points else ""
