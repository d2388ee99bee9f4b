"""Final marks: the grading that counts, with the decisions in force."""

from collections import defaultdict

from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.arithmetic import Mark, apply_decisions
from grader.gradebook.book import Gradebook
from grader.gradebook.layout import exercise_folder, student_files
from grader.gradebook.rows import Decision, Enrolment, Grading
from grader.result import format_points


def in_force(book: Gradebook, exercise: str) -> dict[tuple[str, str, str], Decision]:
    latest = {decision.subject: decision for _, _, decision in book.decisions(exercise)}
    return {subject: decision for subject, decision in latest.items() if not decision.cleared}


def carry_decisions(book: Gradebook, exercise: str, old: str, new: str) -> None:
    """Move a student's decisions to their new id. Any that it has already are the later ones."""
    decisions = in_force(book, exercise)
    for decision in decisions.values():
        if decision.student == old:
            by = f"grade batch ({old} is now {new})"
            if (moved := replace(decision, student=new)).subject not in decisions:
                book.add_decision(exercise, moved, by)
            book.add_decision(exercise, replace(decision, cleared=True), by)


class ClassMarks:
    """Works out any student's mark for one exercise, without going back to the database."""

    def __init__(self, book: Gradebook, exercise: str) -> None:
        infos = book.exercises()
        info = infos[exercise]
        self._out, self._folder = book.folder, exercise_folder(exercise, infos)
        self.receipts = book.receipts(exercise)
        self._concerns: dict[str, list[str]] = defaultdict(list)
        self._decisions: dict[str, list[Decision]] = defaultdict(list)
        decisions = in_force(book, exercise).values()
        questions = {r.item: r.points for r in decisions if r.kind == "question"}
        total = round(info.points + sum(questions.values()), 9)
        worth = {"override": info.tasks | {"": total}, "written": questions}
        for decision in decisions:
            # The exercise or the question may have changed since the decision was made.
            most = (
                worth[decision.kind].get(decision.item)
                if decision.kind in worth
                else decision.points
            )
            what = (
                f"The mark of {format_points(decision.points)} for {decision.item or 'the total'}"
            )
            if most is None:
                self._concerns[decision.student].append(
                    f"{what} is ignored: that no longer exists."
                )
                continue
            if decision.points > most:
                self._concerns[decision.student].append(f"{what} is now above the maximum.")
            self._decisions[decision.student].append(decision)

    def of(self, enrolment: Enrolment, grading: Grading) -> Mark:
        student = enrolment.identity.student
        feedback = self._out / student_files(self._folder, student).feedback
        mark = Mark(enrolment=enrolment, grading=grading, feedback=feedback)
        decisions = self._decisions[""] + self._decisions[student]
        apply_decisions(mark, decisions, self.receipts[student, grading.summary.work])
        mark.concerns += self._concerns[student]
        return mark


def current_marks(book: Gradebook, exercise: str) -> list[Mark]:
    """Everyone who has an outcome so far, in order of id."""
    marks = ClassMarks(book, exercise)
    return [marks.of(*row) for row in book.enrolments(exercise).values()]


def final_marks(book: Gradebook, exercise: str) -> list[Mark]:
    """Refuses a class that is half graded, since some of its marks would be stale or absent."""
    if not book.exercises()[exercise].finished:
        raise UsageError(
            f"Grading of {exercise} in {book.folder} has not finished. "
            "Let it, or run the same `grade batch` command again."
        )
    return current_marks(book, exercise)
