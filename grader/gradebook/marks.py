"""Final marks: the grading that counts, with the decisions in force."""

from collections import defaultdict
from pathlib import Path

from msgspec.structs import asdict, replace

from grader.errors import UsageError
from grader.gradebook.book import Gradebook
from grader.gradebook.layout import exercise_folder, student_files
from grader.gradebook.rows import Grading, Ruling, Sheet, Standing
from grader.gradebook.terms import Settlement, Terms, settle
from grader.intake.identity import Identity
from grader.result import Status, format_points


class Mark(Settlement, kw_only=True):
    """`score` includes every decision. It is None for a grader fault, which is never a zero."""

    student: str
    standing: Standing
    grading: Grading
    feedback: Path

    @property
    def identity(self) -> Identity:
        return self.standing.identity

    @property
    def status(self) -> Status:
        return self.grading.summary.status


def in_force(book: Gradebook, exercise: str) -> dict[tuple[str, str, str], Ruling]:
    latest = {ruling.subject: ruling for _, _, ruling in book.rulings(exercise)}
    return {subject: ruling for subject, ruling in latest.items() if not ruling.cleared}


def carry_rulings(book: Gradebook, exercise: str, old: str, new: str) -> None:
    """Move a student's decisions to their new id. Any that it has already are the later ones."""
    rulings = in_force(book, exercise)
    for ruling in rulings.values():
        if ruling.student == old:
            by = f"grade batch ({old} is now {new})"
            if (moved := replace(ruling, student=new)).subject not in rulings:
                book.add_ruling(exercise, moved, by)
            book.add_ruling(exercise, replace(ruling, cleared=True), by)


class ClassTerms:
    """Looks up each student's terms without going back to the database."""

    def __init__(self, book: Gradebook, exercise: str, sheet: Sheet) -> None:
        self.receipts = book.receipts(exercise)
        self.concerns: dict[str, list[str]] = defaultdict(list)
        self._rulings: dict[str, list[Ruling]] = defaultdict(list)
        rulings = in_force(book, exercise).values()
        questions = {r.item: r.points for r in rulings if r.kind == "question"}
        total = round(sheet.points + sum(questions.values()), 9)
        worth = {"override": sheet.tasks | {"": total}, "written": questions}
        for ruling in rulings:
            # The exercise or the question may have changed since the decision was made.
            most = worth[ruling.kind].get(ruling.item) if ruling.kind in worth else ruling.points
            what = f"The mark of {format_points(ruling.points)} for {ruling.item or 'the total'}"
            if most is None:
                self.concerns[ruling.student].append(f"{what} is ignored: that no longer exists.")
                continue
            if ruling.points > most:
                self.concerns[ruling.student].append(f"{what} is now above the maximum.")
            self._rulings[ruling.student].append(ruling)

    def of(self, student: str, work: str) -> Terms:
        return Terms(self._rulings[""] + self._rulings[student], self.receipts[student, work])


def current_marks(book: Gradebook, exercise: str) -> list[Mark]:
    """Everyone who has an outcome so far, in order of id."""
    sheets = book.exercises()
    folder = exercise_folder(exercise, sheets)
    terms = ClassTerms(book, exercise, sheets[exercise])
    marks = []
    for student, (standing, grading) in book.standings(exercise).items():
        settled = settle(grading.summary, terms.of(student, grading.summary.work))
        settled.concerns += terms.concerns[student]
        feedback = book.folder / student_files(folder, student).feedback
        own = asdict(settled)
        marks.append(
            Mark(student=student, standing=standing, grading=grading, feedback=feedback, **own)
        )
    return marks


def final_marks(book: Gradebook, exercise: str) -> list[Mark]:
    """Refuses a class that is half graded, since some of its marks would be stale or absent."""
    if not book.exercises()[exercise].finished:
        raise UsageError(
            f"Grading of {exercise} in {book.folder} has not finished. "
            "Let it, or run the same `grade batch` command again."
        )
    return current_marks(book, exercise)
