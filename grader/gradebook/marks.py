"""Final marks: the grading that counts, with the decisions in force."""

from collections import defaultdict
from datetime import UTC, datetime

from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.arithmetic import (
    MAY_BE_OLD,
    MAY_HAVE_WORK,
    NOT_DUE_YET,
    NOT_GRADED_YET,
    TIME_UNKNOWN,
    Mark,
    apply_decisions,
    due_time,
    task_weights,
)
from grader.gradebook.attempt_notes import AttemptNotes
from grader.gradebook.attempts import ClassAttempts, StudentAttempts
from grader.gradebook.book import Gradebook
from grader.gradebook.clock import format_time, instant, read_time
from grader.gradebook.layout import exercise_folder, student_files
from grader.gradebook.rows import Attempt, Decision, Receipt
from grader.result import Status, format_points


class ClassMarks:
    """Works out any student's mark for one exercise, without going back to the database."""

    def __init__(self, book: Gradebook, exercise: str) -> None:
        self.class_attempts = ClassAttempts(book, exercise)
        self._out, self._folder = book.folder, exercise_folder(exercise, book.exercises())
        self._concerns: dict[str, list[str]] = defaultdict(list)
        self._decisions: dict[str, list[tuple[int, Decision]]] = defaultdict(list)
        decisions, tasks = self.class_attempts.decisions.values(), self.class_attempts.info.tasks
        questions = {d.item: d.points for d in decisions if d.kind == "question"}
        total = round(sum(task_weights(tasks, decisions).values()) + sum(questions.values()), 9)
        worth = {"override": tasks | {"": total}, "written": questions}
        for order, decision in enumerate(decisions):
            if decision.kind in worth and not self._fits(decision, worth[decision.kind]):
                continue
            if decision.kind in ("drop", "weight", "credit") and decision.item not in tasks:
                self._concerns[""].append(
                    f"The {decision.kind} of {decision.item} is ignored: that no longer exists."
                )
                continue
            if decision.kind != "received":
                self._decisions[decision.student].append((order, decision))
        self._times: dict[str, dict[str, Decision]] = defaultdict(dict)  # by student and work
        for _, _, decision in self.class_attempts.not_withdrawn:
            if decision.kind == "received" and decision.student in self.class_attempts.students:
                # One that was entered ahead of the work is for the first that came.
                works = (a.work for a in self.class_attempts.students[decision.student].attempts)
                work = decision.work or next(filter(None, works), "")
                self._times[decision.student][work] = decision

    def _fits(self, decision: Decision, worth: dict[str, float]) -> bool:
        """The exercise or the question may have changed since the decision was made."""
        what = f"The mark of {format_points(decision.points)} for {decision.item or 'the total'}"
        if decision.item not in worth:
            self._concerns[decision.student].append(f"{what} is ignored: that no longer exists.")
        elif decision.points > worth[decision.item]:
            self._concerns[decision.student].append(f"{what} is now above the maximum.")
        return decision.item in worth

    def of(self, theirs: StudentAttempts) -> Mark | None:
        """None until something of the student's has been graded."""
        class_attempts, student = self.class_attempts, theirs.student
        counting = class_attempts.counting(theirs)
        for attempt in (counting, *reversed(theirs.attempts), None):
            if grading := class_attempts.grading(theirs, attempt):
                break
        else:
            return None
        mark = Mark(
            enrolment=theirs.enrolment,
            grading=grading,
            attempt=attempt,
            tasks=class_attempts.info.tasks,
            feedback=self._out / student_files(self._folder, student).feedback,
        )
        decisions = [d for _, d in sorted(self._decisions[""] + self._decisions[student])]
        due = due_time(decisions)
        if not self._is_graded(theirs, counting):
            mark.held = NOT_GRADED_YET
        elif not mark.handed_in and any(map(self._is_unplaced, theirs.enrolment.may_be)):
            mark.held = MAY_HAVE_WORK
        elif mark.status is Status.MISSING and due and datetime.now(UTC) <= instant(due):
            mark.held = NOT_DUE_YET
        else:
            mark.outdated = grading.summary.basis != class_attempts.info.basis
        receipts: list[Receipt] = []
        if attempt and attempt is counting:
            notes = AttemptNotes(class_attempts, theirs, attempt)
            mark.notes, mark.concerns = notes.for_student, notes.for_staff
            mark.held = mark.held or (MAY_BE_OLD if notes.may_be_an_old_download() else "")
            same = class_attempts.same_work(theirs, attempt)
            receipts = [receipt for one in same for receipt in class_attempts.receipts_of(one)]
            times = self._times[student]
            if entered := [times[one.work] for one in (attempt, *same) if one.work in times]:
                decisions.append(entered[0])
            elif due and not any(receipt.received for receipt in receipts):
                self._doubt_time(mark, theirs.attempts[: theirs.attempts.index(attempt)], due)
        apply_decisions(mark, decisions, receipts)
        if not (mark.overridden or any(d.kind == "received" for d in decisions)):
            mark.known_until = _known_until(theirs.attempts, due)
        mark.concerns += self._concerns[""] + self._concerns[student]
        dismissals = (d for d in decisions if d.kind == "dismiss")
        mark.dismissed = [f for d in dismissals if d.work == grading.summary.work for f in d.flags]
        return mark

    def _is_graded(self, theirs: StudentAttempts, counting: Attempt | None) -> bool:
        """Whether the attempt that counts is, and each other one that bears on the mark."""
        class_attempts = self.class_attempts
        for attempt in class_attempts.needed(theirs):
            if attempt is not counting and attempt and attempt.files:
                grading = class_attempts.grading(theirs, attempt)
                failed = grading and grading.summary.status is Status.GRADER_FAULT
                if failed or not class_attempts.is_current(theirs, attempt):
                    return False
        return class_attempts.is_current(theirs, counting)

    def _doubt_time(self, mark: Mark, earlier: list[Attempt], due: datetime) -> None:
        """Work without a time counts as on time, unless staff dated an attempt before it."""
        entered = self._times[mark.student]
        if times := [read_time(entered[a.work].time) for a in earlier if a.work in entered]:
            last = max(times, key=instant)
            mark.concerns.append(
                f"The time received, {format_time(last)}, was entered before the submission "
                "changed. Enter this work's with `grade decide received`."
            )
            if instant(last) > instant(due):
                mark.held = mark.held or TIME_UNKNOWN

    def _is_unplaced(self, student: str) -> bool:
        theirs = self.class_attempts.students.get(student)
        excused = ("excuse", student, "") in self.class_attempts.decisions
        return theirs is not None and not (theirs.enrolment.on_roster or excused)

    def everyone(self) -> list[Mark]:
        """Those who have an outcome so far, in order of id."""
        return [mark for mark in map(self.of, self.class_attempts.students.values()) if mark]


def _known_until(attempts: list[Attempt], due: datetime | None) -> datetime | None:
    """The last attempt's time. If it has none, any time will do that is not late."""
    last = (attempts[-1].received or due) if attempts else datetime.min
    return last and last.replace(tzinfo=None)


def announce(book: Gradebook, exercise: str, mark: Mark) -> None:
    """Notes that staff were shown the checks' score, so that no run lists it as a move."""
    enrolment = book.enrolments(exercise)[mark.student]
    book.put_enrolment(exercise, replace(enrolment, announced=mark.grading.summary.score))


def current_marks(book: Gradebook, exercise: str) -> list[Mark]:
    return ClassMarks(book, exercise).everyone()


def final_marks(book: Gradebook, exercise: str) -> list[Mark]:
    """Refuses a class that is half graded, since some of its marks would be stale or absent."""
    if not book.exercises()[exercise].finished:
        raise UsageError(
            f"Grading of {exercise} in {book.folder} has not finished. "
            f"Let it, or run `grade regrade {book.folder}`."
        )
    return current_marks(book, exercise)
