"""Final marks: the grading that counts, with the decisions in force."""

from collections import defaultdict

from grader.errors import UsageError
from grader.gradebook.arithmetic import (
    MAY_HAVE_WORK,
    NOT_GRADED_YET,
    Mark,
    apply_decisions,
    task_weights,
)
from grader.gradebook.attempt_notes import AttemptNotes, same_files
from grader.gradebook.book import Gradebook
from grader.gradebook.layout import exercise_folder, student_files
from grader.gradebook.rows import Decision, Receipt
from grader.gradebook.standings import Standing, Standings
from grader.result import format_points


class ClassMarks:
    """Works out any student's mark for one exercise, without going back to the database."""

    def __init__(self, book: Gradebook, exercise: str) -> None:
        self.standings = Standings(book, exercise)
        self._out, self._folder = book.folder, exercise_folder(exercise, book.exercises())
        self._concerns: dict[str, list[str]] = defaultdict(list)
        self._decisions: dict[str, list[tuple[int, Decision]]] = defaultdict(list)
        decisions, tasks = self.standings.decisions.values(), self.standings.info.tasks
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
            self._decisions[decision.student].append((order, decision))

    def _fits(self, decision: Decision, worth: dict[str, float]) -> bool:
        """The exercise or the question may have changed since the decision was made."""
        what = f"The mark of {format_points(decision.points)} for {decision.item or 'the total'}"
        if decision.item not in worth:
            self._concerns[decision.student].append(f"{what} is ignored: that no longer exists.")
        elif decision.points > worth[decision.item]:
            self._concerns[decision.student].append(f"{what} is now above the maximum.")
        return decision.item in worth

    def of(self, standing: Standing) -> Mark | None:
        """None until something of the student's has been graded."""
        standings, student = self.standings, standing.student
        counting = standings.counting(standing)
        for attempt in (counting, *reversed(standing.attempts), None):
            if grading := standings.grading(standing, attempt):
                break
        else:
            return None
        mark = Mark(
            enrolment=standing.enrolment,
            grading=grading,
            attempt=attempt,
            tasks=standings.info.tasks,
            feedback=self._out / student_files(self._folder, student).feedback,
        )
        if not standings.is_current(standing, counting):
            mark.held = NOT_GRADED_YET
        elif not mark.handed_in and any(map(self._is_unplaced, standing.enrolment.may_be)):
            mark.held = MAY_HAVE_WORK
        else:
            mark.outdated = grading.summary.basis != standings.info.basis
        receipts: list[Receipt] = []
        if attempt and attempt is counting:
            notes = AttemptNotes(standings, standing, attempt)
            mark.notes, mark.concerns = notes.for_student, notes.for_staff
            twins = (other for other in standing.attempts if same_files(attempt, other))
            receipts = [receipt for twin in twins for receipt in standings.receipts_of(twin)]
        decisions = [d for _, d in sorted(self._decisions[""] + self._decisions[student])]
        apply_decisions(mark, decisions, receipts)
        mark.concerns += self._concerns[""] + self._concerns[student]
        dismissals = (d for d in decisions if d.kind == "dismiss")
        mark.dismissed = [f for d in dismissals if d.work == grading.summary.work for f in d.flags]
        return mark

    def _is_unplaced(self, student: str) -> bool:
        standing = self.standings.students.get(student)
        excused = ("excuse", student, "") in self.standings.decisions
        return standing is not None and not (standing.enrolment.on_roster or excused)

    def everyone(self) -> list[Mark]:
        """Those who have an outcome so far, in order of id."""
        return [mark for mark in map(self.of, self.standings.students.values()) if mark]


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
