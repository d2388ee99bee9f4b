"""A student's final mark: the checks' score, with staff decisions applied in a fixed order."""

from datetime import datetime
from fractions import Fraction
from pathlib import Path

from msgspec import Struct

from grader.gradebook.clock import days_late, format_time, instant, read_time
from grader.gradebook.rows import Decision, Enrolment, Grading, Receipt
from grader.platforms.identity import Identity
from grader.result import Adjustment, Status, exact, format_points


class Mark(Struct, kw_only=True):
    """It is never stored. `score` is None for a grader fault, which is never a zero."""

    enrolment: Enrolment
    grading: Grading
    feedback: Path
    score: float | None = None
    max_score: float = 0
    adjustments: list[Adjustment] = []
    days_late: int = 0
    untimed: bool = False  # there is a deadline, and work, but no time to hold against it
    overridden: bool = False  # the total, not a task
    unmarked: list[str] = []  # written questions
    concerns: list[str] = []  # for staff

    @property
    def identity(self) -> Identity:
        return self.enrolment.identity

    @property
    def student(self) -> str:
        return self.identity.student

    @property
    def status(self) -> Status:
        return self.grading.summary.status


def apply_decisions(mark: Mark, decisions: list[Decision], receipts: list[Receipt]) -> None:
    """Task overrides, then written answers, then lateness. An overridden total beats them all."""
    total = _Total(mark, decisions, receipts)
    total.override_tasks()
    total.add_written()
    total.charge_lateness()
    total.override_total()
    for comment in total.of_kind("comment").values():
        mark.adjustments.append(
            Adjustment(kind="comment", title="Comment", comment=comment.comment)
        )
    if mark.overridden or mark.grading.summary.score is not None:
        mark.score = float(total.score)
    mark.max_score = float(total.maximum)


class _Total:
    """Keeps the running score in exact fractions, and notes each change on the mark."""

    def __init__(self, mark: Mark, decisions: list[Decision], receipts: list[Receipt]) -> None:
        self.mark, self.summary = mark, mark.grading.summary
        self.decisions, self.receipts = decisions, receipts
        self.score, self.maximum = exact(self.summary.score or 0), exact(self.summary.max_score)

    def of_kind(self, kind: str) -> dict[str, Decision]:
        return {decision.item: decision for decision in self.decisions if decision.kind == kind}

    def override_tasks(self) -> None:
        for task, decision in self.of_kind("override").items():
            if task and self.summary.score is not None:
                change = exact(decision.points) - exact(self.summary.tasks.get(task, 0))
                self._add(decision, f"{task} set to {format_points(decision.points)}", change)

    def add_written(self) -> None:
        answers = self.of_kind("written")
        for name, question in self.of_kind("question").items():
            self.maximum += exact(question.points)
            out_of = format_points(question.points)
            if answer := answers.get(name):
                title = f"{name}: {format_points(answer.points)} of {out_of}"
                self._add(answer, title, exact(answer.points))
            elif self.summary.status is not Status.MISSING:
                self.mark.unmarked.append(name)
                title = f"{name}: not marked yet, worth {out_of}"
                self.mark.adjustments.append(Adjustment(kind="written", title=title))

    def charge_lateness(self) -> None:
        deadline, extension = (self.of_kind(kind).get("") for kind in ("deadline", "extension"))
        due = read_time(deadline.time) if deadline else None
        received = self._received(due)
        if extension and due and instant(extended := read_time(extension.time)) > instant(due):
            due = extended.astimezone(due.tzinfo)
            title = f"Deadline extended to {format_time(due)}"
            self.mark.adjustments.append(
                Adjustment(kind="late", title=title, comment=extension.comment)
            )
        if not (deadline and due and received):
            self.mark.untimed = bool(deadline and self.summary.work)
            flags = [receipt.late for receipt in self.receipts]
            if flags and all(flags) and not (received or extension):
                self.mark.concerns.append(
                    "The platform marks this late but gives no time: no penalty."
                )
            return
        self.mark.days_late = days = days_late(received, due)
        if days:
            penalty = min(days * self._amount(deadline.penalty or "0"), self.score)
            penalty = min(penalty, self._amount(deadline.at_most or "100%"))
            self.score -= penalty
            times = f"Received {format_time(received.astimezone(due.tzinfo))}"
            self.mark.adjustments.append(
                Adjustment(
                    kind="late",
                    title=f"{days} day{'s' * (days > 1)} late",
                    change=float(-penalty),
                    comment=f"{times}; due {format_time(due)}. {deadline.comment}".rstrip(),
                )
            )

    def override_total(self) -> None:
        if decision := self.of_kind("override").get(""):
            self.mark.overridden, self.mark.unmarked = True, []
            title = f"Total set to {format_points(decision.points)}"
            self._add(decision, title, exact(decision.points) - self.score)

    def _received(self, due: datetime | None) -> datetime | None:
        """When these contents first arrived: sending the same file again costs nothing."""
        if decision := self.of_kind("received").get(""):
            self._doubt_if_work_changed(decision, "The time received")
            return read_time(decision.time)
        times = [receipt.received for receipt in self.receipts if receipt.received]
        zone = due.tzinfo if due else None
        aware = (time if time.tzinfo else time.replace(tzinfo=zone) for time in times)
        return min(aware, key=instant, default=None)

    def _amount(self, text: str) -> Fraction:
        return self.maximum * Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)

    def _add(self, decision: Decision, title: str, change: Fraction) -> None:
        self.score += change
        self.mark.adjustments.append(
            Adjustment(
                kind="written" if decision.kind == "written" else "override",
                title=title,
                change=float(change),
                comment=decision.comment,
            )
        )
        self._doubt_if_work_changed(decision, f"“{title}”")

    def _doubt_if_work_changed(self, decision: Decision, what: str) -> None:
        if decision.work != self.summary.work:
            self.mark.concerns.append(f"{what} was entered before the submission changed.")
