"""Grades submissions to one exercise."""

import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager
from fractions import Fraction

from grader.checks.failure import InvalidCredit
from grader.course import Exercise
from grader.course.layout import OPEN_SEED
from grader.course.modules import course_error, forget_modules, workplace_of
from grader.intake.choice import choose, files_beside
from grader.intake.document import Document
from grader.intake.submission import Submission
from grader.judge.answers import Answers, LiveAnswers, RecordedAnswers
from grader.judge.confined import ConfinedSession
from grader.judge.marking import Marking
from grader.judge.program import Program
from grader.judge.session import Session
from grader.judge.suite import PUBLIC_SEED, collect
from grader.result import Note, Record, Result, StaffView, Status, exact
from grader.sandbox.nursery import Nursery

MOST_NOTES = 20


class Judge:
    """Collects the checks once. Raises `CourseError` if the exercise itself is broken."""

    def __init__(self, exercise: Exercise, public_only: bool = False) -> None:
        forget_modules(exercise)
        self.exercise = exercise
        self.public_only = public_only or not exercise.has_solutions
        self.seed = OPEN_SEED if self.public_only else exercise.course.seed
        self.public_seed = PUBLIC_SEED
        self.checks = collect(exercise, with_hidden=not self.public_only)
        self.answers: Answers = (LiveAnswers if exercise.has_solutions else RecordedAnswers)(
            exercise
        )
        self._data = {name: path.read_bytes() for name, path in exercise.data_files().items()}

    def grade(self, submission: Submission, nursery: Nursery, must_confine: bool = False) -> Record:
        """Whatever goes wrong on our side becomes a grader fault, never a zero."""
        try:
            record = self._grade(submission, nursery, must_confine)
        except Exception as error:
            if isinstance(error, InvalidCredit):
                error = course_error(self.exercise, error, self.exercise.public_checks)
            return fault(self.exercise, submission.student, error)
        record.result.notes[:0] = [Note(message=note) for note in submission.notes]
        return record

    def _grade(self, submission: Submission, nursery: Nursery, must_confine: bool) -> Record:
        choice = choose(submission, self.exercise)
        if not choice.documents:
            return Record(result=self._result(submission.student, choice.status, choice.message))
        records = []
        for document in choice.documents:
            files = files_beside(submission, document)
            with self.open(document, files, nursery, must_confine) as session:
                records.append(self.mark(session, submission.student, document))
        best = max(records, key=lambda record: record.result.score or 0)
        remarks = list(choice.passed_over)
        if len(records) > 1:
            names = ", ".join(record.result.file for record in records)
            remarks.append(f"Several files hold work ({names}). {best.result.file} scores highest.")
        best.staff.ambiguities = remarks
        best.result.notes[:0] = [Note(message=remark) for remark in remarks]
        return best

    @contextmanager
    def open(
        self, document: Document, files: dict[str, bytes], nursery: Nursery, must_confine: bool
    ) -> Iterator[Session]:
        """The document, loaded in the sandbox beside these files and the exercise's data."""
        program = Program(document)
        session = ConfinedSession(nursery, self.exercise, program, self._data | files, must_confine)
        session.workplace = workplace_of(self.exercise)
        with closing(session):
            session.load()
            yield session

    def mark(self, session: Session, student: str, document: Document | None = None) -> Record:
        """Marks a solution that is ready for calls."""
        marking = Marking(session, self.checks, self.answers, self.seed, self.public_seed)
        marking.run()
        result = self._result(student, Status.GRADED)
        result.tasks = marking.tasks()
        result.score = float(sum(marks.score for marks in marking.marks.values()))
        result.confinement = session.confinement
        result.notes = session.program.notes[:MOST_NOTES] if session.program else []
        record = Record(result=result, picture=marking.picture)
        for marks in marking.marks.values():
            hidden = (failure for failure in marks.failures if failure.check.hidden)
            record.staff.hidden |= {failure.check.id: failure.in_full() for failure in hidden}
            if marks.failures and marks.finding.behaviour:
                record.staff.behaviours[marks.name] = marks.finding.behaviour
        if document is not None:
            result.file, record.cells = document.path, document.cells
            for cell in record.cells:
                drawn = [image for number, image in session.figures if number == cell.number]
                cell.images = cell.images or drawn
        return record

    def _result(self, student: str, status: Status, message: str = "") -> Result:
        graded = sum((check.points for check in self.checks), Fraction(0))
        total = sum(exact(task.points) for task in self.exercise.tasks.values())
        return Result(
            exercise=self.exercise.name,
            student=student,
            status=status,
            score=0,
            max_score=float(graded),
            message=message,
            public_only=self.public_only,
            hidden_points=float(total - graded),
        )


def fault(exercise: Exercise, student: str, error: BaseException) -> Record:
    """The cause goes to staff alone: an exception in a hidden check can quote its inputs."""
    result = Result(
        exercise=exercise.name,
        student=student,
        status=Status.GRADER_FAULT,
        score=None,
        max_score=exercise.points,
        message="The grader or the course has a fault. This is not a mark, and not your mistake.",
    )
    expected = hasattr(error, "exit_code")
    cause = str(error) if expected else "".join(traceback.format_exception(error))
    return Record(result=result, staff=StaffView(fault=cause))
