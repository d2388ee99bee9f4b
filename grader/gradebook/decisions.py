"""Checks a decision as staff typed it, and records it."""

import re
import unicodedata
from collections import defaultdict
from difflib import get_close_matches
from fractions import Fraction

from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.book import Gradebook
from grader.gradebook.clock import read_time
from grader.gradebook.marks import in_force
from grader.gradebook.rows import Decision, Kind
from grader.result import format_points

CLEAR = "clear"  # as a value, withdraws the decision


class DecisionEditor:
    def __init__(self, book: Gradebook, exercise: str, made_by: str) -> None:
        self._book, self._exercise, self._made_by = book, exercise, made_by
        self._info = book.exercises()[exercise]
        self._in_force = in_force(book, exercise)
        self._enrolments = book.enrolments(exercise)
        self._known_as: dict[str, set[str]] = defaultdict(set)
        for student, (enrolment, _) in self._enrolments.items():
            identity = enrolment.identity
            for alias in filter(None, (student, identity.name, *identity.identifiers.values())):
                self._known_as[_folded(alias)].add(student)

    def check(
        self,
        kind: Kind,
        value: str,
        student: str = "",
        item: str = "",
        comment: str = "",
        penalty: str = "",
        at_most: str = "",
    ) -> Decision:
        """`value` is points, a time, a comment's text, or CLEAR."""
        value = value.strip()
        if kind in ("deadline", "question") and student:
            raise UsageError(f"A {kind} is for the whole class, so it takes no student.")
        student = "" if kind in ("deadline", "question") else self.find(student)
        item = self._item(kind, item.strip())
        decision = Decision(kind=kind, student=student, item=item, comment=comment.strip())
        if value.lower() == CLEAR:
            if not self._has_had(decision):
                raise UsageError(f"There is no such {kind} to clear.")
            return replace(decision, cleared=True)
        if kind in ("override", "written", "received"):
            decision = replace(decision, work=self._enrolments[student][1].summary.work)
        if kind == "comment":
            if not (value or decision.comment):
                raise UsageError("The comment is empty.")
            return replace(decision, comment=f"{value}\n{decision.comment}".strip())
        if kind in ("deadline", "extension", "received"):
            read_time(value)
            decision = replace(decision, time=value)
            return (
                self._with_penalty(decision, penalty, at_most) if kind == "deadline" else decision
            )
        if kind == "override" and not decision.comment:
            raise UsageError("An override needs a reason, which the student will read.")
        return replace(decision, points=float(_number(value, self._worth(kind, item))))

    def enter(self, decision: Decision, confirms: bool = True) -> bool:
        """False if that is already so. Repeated, a decision `confirms` itself for changed work."""
        before = self._in_force.get(decision.subject)
        if before and not confirms:
            before = replace(before, work=decision.work)
        if before == (None if decision.cleared else decision):
            return False
        self._book.add_decision(self._exercise, decision, self._made_by)
        self._in_force[decision.subject] = decision
        if decision.cleared:
            del self._in_force[decision.subject]
        return True

    def _has_had(self, decision: Decision) -> bool:
        history = (earlier for _, _, earlier in self._book.decisions(self._exercise))
        return any(earlier.subject == decision.subject for earlier in history)

    def find(self, given: str) -> str:
        """By id, or by a name or address that only one student has."""
        if given in self._enrolments:
            return given
        found = sorted(self._known_as.get(_folded(given), ()))
        if len(found) == 1:
            return found[0]
        if found:
            raise UsageError(f"{given!r} could be {' or '.join(found)}. Give the id.")
        near = get_close_matches(given, self._enrolments, 1)
        advice = f"Did you mean {near[0]}?" if near else "The ids are in grades.csv."
        raise UsageError(f"{self._exercise} has no student {given!r}. {advice}")

    def _questions(self) -> dict[str, float]:
        return {r.item: r.points for r in self._in_force.values() if r.kind == "question"}

    def _item(self, kind: Kind, given: str) -> str:
        if kind not in ("override", "written", "question"):
            if given:
                raise UsageError(f"A {kind} is not about one item, so leave {given!r} out.")
            return ""
        if kind == "override" and not given:
            return ""
        names = list(self._info.tasks if kind == "override" else self._questions())
        # A mark for a task that has since gone must still be open to clearing.
        marked = [item for other, _, item in self._in_force if other == kind]
        for name in [given] if given in names else names + marked:
            if name.casefold() == given.casefold():
                return name
        if kind == "question" and given:
            return given
        if kind == "written" and not given and len(names) == 1:
            return names[0]
        if kind == "override":
            raise UsageError(f"No task is called {given!r}. The tasks: {', '.join(names)}.")
        raise UsageError(
            f"No written question is called {given!r}. The questions: "
            f"{', '.join(names) or 'none'}. Add one with `grade decide question`."
        )

    def _worth(self, kind: Kind, item: str) -> float:
        questions = self._questions()
        if kind == "question":
            return 1e6
        if not item:
            return round(self._info.points + sum(questions.values()), 9)
        worth = (questions if kind == "written" else self._info.tasks).get(item)
        if worth is None:
            raise UsageError(f"{item} no longer exists, so its mark can only be cleared.")
        return worth

    def _with_penalty(self, deadline: Decision, penalty: str, at_most: str) -> Decision:
        """Moving a deadline keeps its penalty."""
        before = self._in_force.get(deadline.subject, deadline)
        return replace(
            deadline,
            penalty=_amount(penalty) or before.penalty,
            at_most=_amount(at_most) or before.at_most,
        )


def _number(text: str, most: float) -> Fraction:
    """`7.5`, `7,5` or `2/3`."""
    if not re.fullmatch(r"(\d{1,9}([.,]\d{0,20})?|[.,]\d{1,20}|\d{1,9}/[1-9]\d{0,8})", text):
        raise UsageError(f"{text!r} is not a number from 0 to {format_points(most)}.")
    number = Fraction(text.replace(",", "."))
    if float(number) > most:
        raise UsageError(f"{text} is above the maximum, {format_points(most)}.")
    return number


def _amount(text: str) -> str:
    """Points, or a percentage."""
    if not text.strip():
        return ""
    digits, percent, rest = (part.strip() for part in text.partition("%"))
    _number(text if rest else digits, 100 if percent else 1e6)
    return digits.replace(",", ".") + percent


def _folded(name: str) -> str:
    """Spreadsheets drop leading zeros, and keyboards differ on accents."""
    folded = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).lstrip("'#")
    return folded.lstrip("0") if folded.isdigit() else folded
