"""Applies staff decisions to the checks' score. Nothing here is stored: it runs at each report."""

from datetime import datetime
from fractions import Fraction

from msgspec import Struct

from grader.gradebook.clock import days_late, format_time, instant, read_time
from grader.gradebook.rows import Receipt, Ruling, Summary
from grader.result import Decision, Status, exact, format_points


class Terms(Struct):
    """All that bears on one student's mark besides the checks."""

    rulings: list[Ruling] = []  # in force, for the class or for this student
    receipts: list[Receipt] = []  # of the work that was graded


class Settlement(Struct, kw_only=True):
    score: float | None
    max_score: float
    decisions: list[Decision] = []
    days_late: int = 0
    untimed: bool = False  # there is a deadline, and work, but no time to hold against it
    overridden: bool = False  # the total, not a task
    unmarked: list[str] = []  # written questions
    concerns: list[str] = []  # for staff


def settle(summary: Summary, terms: Terms) -> Settlement:
    """Task overrides, then written answers, then lateness. An overridden total beats them all."""
    if not (terms.rulings or any(receipt.late for receipt in terms.receipts)):
        return Settlement(score=summary.score, max_score=summary.max_score)
    account = _Account(summary, terms)
    account.override_tasks()
    account.add_written()
    account.charge_lateness()
    account.override_total()
    for ruling in account.of_kind("comment").values():
        account.decisions.append(Decision(kind="comment", title="Comment", comment=ruling.comment))
    return Settlement(
        score=float(account.score) if account.is_mark else None,
        max_score=float(account.maximum),
        decisions=account.decisions,
        days_late=account.days_late,
        untimed=account.untimed,
        overridden="" in account.of_kind("override"),
        unmarked=account.unmarked,
        concerns=account.concerns,
    )


class _Account:
    def __init__(self, summary: Summary, terms: Terms) -> None:
        self.summary, self.terms = summary, terms
        self.is_mark = summary.score is not None
        self.score, self.maximum = exact(summary.score or 0), exact(summary.max_score)
        self.days_late, self.untimed = 0, False
        self.decisions: list[Decision] = []
        self.unmarked: list[str] = []
        self.concerns: list[str] = []

    def of_kind(self, kind: str) -> dict[str, Ruling]:
        return {ruling.item: ruling for ruling in self.terms.rulings if ruling.kind == kind}

    def override_tasks(self) -> None:
        for task, ruling in self.of_kind("override").items():
            if task and self.is_mark:
                change = exact(ruling.points) - exact(self.summary.tasks.get(task, 0))
                self._add(ruling, f"{task} set to {format_points(ruling.points)}", change)

    def add_written(self) -> None:
        answers = self.of_kind("written")
        for name, question in self.of_kind("question").items():
            self.maximum += exact(question.points)
            out_of = format_points(question.points)
            if answer := answers.get(name):
                title = f"{name}: {format_points(answer.points)} of {out_of}"
                self._add(answer, title, exact(answer.points))
            elif self.summary.status is not Status.MISSING:
                self.unmarked.append(name)
                title = f"{name}: not marked yet, worth {out_of}"
                self.decisions.append(Decision(kind="written", title=title))

    def charge_lateness(self) -> None:
        deadline, extension = (self.of_kind(kind).get("") for kind in ("deadline", "extension"))
        due = read_time(deadline.time) if deadline else None
        received = self._received(due)
        if extension and due and instant(extended := read_time(extension.time)) > instant(due):
            due = extended.astimezone(due.tzinfo)
            title = f"Deadline extended to {format_time(due)}"
            self.decisions.append(Decision(kind="late", title=title, comment=extension.comment))
        if not (deadline and due and received):
            self.untimed = bool(deadline and self.summary.work)
            flags = [receipt.late for receipt in self.terms.receipts]
            if flags and all(flags) and not (received or extension):
                self.concerns.append("The platform marks this late but gives no time: no penalty.")
            return
        self.days_late = days = days_late(received, due)
        if days:
            penalty = min(days * self._amount(deadline.penalty or "0"), self.score)
            penalty = min(penalty, self._amount(deadline.at_most or "100%"))
            self.score -= penalty
            times = f"Received {format_time(received.astimezone(due.tzinfo))}"
            self.decisions.append(
                Decision(
                    kind="late",
                    title=f"{days} day{'s' * (days > 1)} late",
                    change=float(-penalty),
                    comment=f"{times}; due {format_time(due)}. {deadline.comment}".rstrip(),
                )
            )

    def override_total(self) -> None:
        if ruling := self.of_kind("override").get(""):
            self.is_mark, self.unmarked = True, []
            title = f"Total set to {format_points(ruling.points)}"
            self._add(ruling, title, exact(ruling.points) - self.score)

    def _received(self, due: datetime | None) -> datetime | None:
        """When these contents first arrived: sending the same file again costs nothing."""
        if ruling := self.of_kind("received").get(""):
            self._doubt_if_work_changed(ruling, "The time received")
            return read_time(ruling.time)
        times = [receipt.received for receipt in self.terms.receipts if receipt.received]
        zone = due.tzinfo if due else None
        aware = (time if time.tzinfo else time.replace(tzinfo=zone) for time in times)
        return min(aware, key=instant, default=None)

    def _amount(self, text: str) -> Fraction:
        return self.maximum * Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)

    def _add(self, ruling: Ruling, title: str, change: Fraction) -> None:
        self.score += change
        self.decisions.append(
            Decision(
                kind="written" if ruling.kind == "written" else "override",
                title=title,
                change=float(change),
                comment=ruling.comment,
            )
        )
        self._doubt_if_work_changed(ruling, f"“{title}”")

    def _doubt_if_work_changed(self, ruling: Ruling, what: str) -> None:
        if ruling.work != self.summary.work:
            self.concerns.append(f"{what} was entered before the submission changed.")
