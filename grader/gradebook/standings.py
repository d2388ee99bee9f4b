"""Which attempts are each student's, and which one of them counts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from msgspec.structs import replace

from grader.gradebook.book import Gradebook
from grader.gradebook.rows import Attempt, Decision, Enrolment, Grading, Receipt, Subject


@dataclass
class Standing:
    enrolment: Enrolment
    attempts: list[Attempt] = field(default_factory=list)  # oldest first
    chosen: Attempt | None = None  # by staff

    @property
    def student(self) -> str:
        return self.enrolment.identity.student


class Standings:
    """The class of one exercise, with merged students as one."""

    def __init__(self, book: Gradebook, exercise: str) -> None:
        self.info = book.exercises(removed_too=True)[exercise]
        self.gradings = book.latest_gradings(exercise)
        self.receipts = book.receipts(exercise)
        enrolments, attempts = book.enrolments(exercise), book.attempts(exercise)
        history = [entered.decision for entered in book.decisions(exercise)]
        self.merged = _merges(_in_force(history).values(), enrolments)
        self.decisions = _in_force(map(self.under_kept_id, history))
        for student, kept in self.merged.items():
            enrolments[kept] = _joined(enrolments[kept], enrolments.pop(student))
        self.students: dict[str, Standing] = {}
        for student, enrolment in enrolments.items():
            own = self._in_order([a for who in enrolment.submitters for a in attempts[who]])
            choice = self.decisions.get(("attempt", student, ""))
            chosen = next((a for a in own if choice and a.id == choice.attempt), None)
            self.students[student] = Standing(enrolment, own, chosen)

    def under_kept_id(self, decision: Decision) -> Decision:
        if decision.kind == "merge" or decision.student not in self.merged:
            return decision
        return replace(decision, student=self.merged[decision.student])

    def grading(self, standing: Standing, attempt: Attempt | None) -> Grading | None:
        return self.gradings.get(attempt.id if attempt else standing.student)

    def is_current(self, standing: Standing, attempt: Attempt | None) -> bool:
        """Whether it was graded on today's basis, or cannot be, for lack of its files."""
        grading = self.grading(standing, attempt)
        unkept = attempt is not None and attempt.files is None
        return grading is not None and (unkept or grading.summary.basis == self.info.basis)

    def considered(self, standing: Standing) -> Iterator[Attempt | None]:
        """From the latest attempt back to one that holds work, or that is yet to be graded."""
        attempts = [attempt for attempt in reversed(standing.attempts) if not attempt.replaced]
        if standing.chosen or not attempts:
            yield standing.chosen
            return
        for attempt in attempts:
            yield attempt
            if self._may_hold_work(standing, attempt):
                return

    def counting(self, standing: Standing) -> Attempt | None:
        """The choice of staff, else the latest attempt with work, else the latest."""
        attempts = list(self.considered(standing))
        return attempts[-1 if self._may_hold_work(standing, attempts[-1]) else 0]

    def _may_hold_work(self, standing: Standing, attempt: Attempt | None) -> bool:
        grading = self.grading(standing, attempt)
        if grading is None or not self.is_current(standing, attempt):
            return True
        return grading.summary.attempted or not grading.summary.is_certain

    def receipts_of(self, attempt: Attempt) -> list[Receipt]:
        return self.receipts.get((attempt.student, attempt.work), [])

    def received(self, attempt: Attempt) -> datetime | None:
        """The download's time or else the worksheet's."""
        if attempt.received or attempt.replaced:
            return attempt.received
        times = filter(None, (receipt.received for receipt in self.receipts_of(attempt)))
        return min(times, key=_seconds, default=None)

    def _in_order(self, attempts: list[Attempt]) -> list[Attempt]:
        """Sorts by time, else by serial. One with neither follows all that were added before."""
        if len(attempts) < 2:
            return attempts
        places: dict[int, tuple[float, int, int]] = {}
        latest, highest = float("-inf"), 0
        for attempt in sorted(attempts, key=lambda attempt: attempt.id):
            received = self.received(attempt)
            time = _seconds(received) if received else latest
            places[attempt.id] = time, attempt.serial or highest, attempt.id
            latest, highest = max(latest, time), max(highest, attempt.serial)
        return sorted(attempts, key=lambda attempt: places[attempt.id])


def in_force(book: Gradebook, exercise: str) -> dict[Subject, Decision]:
    """Oldest first, under the ids that they were entered for."""
    return _in_force(entered.decision for entered in book.decisions(exercise))


def _in_force(history: Iterable[Decision]) -> dict[Subject, Decision]:
    found: dict[Subject, Decision] = {}
    for decision in history:
        found.pop(decision.subject, None)
        if not decision.cleared:
            found[decision.subject] = decision
    return found


def _merges(decisions: Iterable[Decision], enrolments: dict[str, Enrolment]) -> dict[str, str]:
    """The id that is kept, for each that was merged away."""
    merged: dict[str, str] = {}
    for decision in decisions:
        gone, kept = decision.student, merged.get(decision.into, decision.into)
        if decision.kind == "merge" and gone != kept and {gone, kept} <= enrolments.keys():
            merged = {old: kept if new == gone else new for old, new in merged.items()}
            merged[gone] = kept
    return merged


def _joined(kept: Enrolment, gone: Enrolment) -> Enrolment:
    """The roster's name and identifiers come first, since an export finds the row by them."""
    first, second = (gone, kept) if gone.on_roster and not kept.on_roster else (kept, gone)
    sent = kept.identity if kept.submitters else gone.identity
    identity = replace(
        sent,
        student=kept.identity.student,
        name=first.identity.name or second.identity.name,
        identifiers=second.identity.identifiers | first.identity.identifiers,
    )
    submitters = list(dict.fromkeys(kept.submitters + gone.submitters))
    return replace(first, identity=identity, submitters=submitters, announced=kept.announced)


def _seconds(time: datetime) -> float:
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
