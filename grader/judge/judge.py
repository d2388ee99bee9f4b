"""Grades submissions to one exercise."""

from contextlib import closing
from fractions import Fraction

from grader.checks.failure import InvalidCredit
from grader.course import Exercise
from grader.course.layout import OPEN_SEED
from grader.course.modules import course_error, forget_modules
from grader.judge.answers.base import Answers
from grader.judge.answers.live import LiveAnswers
from grader.judge.answers.recorded import RecordedAnswers
from grader.judge.fault import fault
from grader.judge.marking import Marking
from grader.judge.running.confined import ConfinedSession
from grader.judge.running.session import Session
from grader.judge.running.suite import PUBLIC_SEED, collect
from grader.result import Note, Record, Result, Status, exact
from grader.sandbox.control.launcher import Launcher
from grader.submission.choice import choose, files_beside
from grader.submission.document import Document
from grader.submission.files import Submission
from grader.submission.program import Program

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
        self._data = exercise.read_data()

    def grade(
        self, submission: Submission, launcher: Launcher, must_confine: bool = False
    ) -> Record:
        """Whatever goes wrong on our side becomes a grader fault, never a zero."""
        try:
            record = self._grade(submission, launcher, must_confine)
        except Exception as error:
            if isinstance(error, InvalidCredit):
                error = course_error(self.exercise, error, self.exercise.public_checks)
            return fault(self.exercise, submission.student, error)
        record.result.notes[:0] = [Note(message=note) for note in submission.notes]
        return record

    def _grade(self, submission: Submission, launcher: Launcher, must_confine: bool) -> Record:
        choice = choose(submission, self.exercise)
        if not choice.documents:
            return Record(result=self._result(submission.student, choice.status, choice.message))
        records = []
        for document in choice.documents:
            files = files_beside(submission, document)
            with self.open(document, files, launcher, must_confine) as session:
                session.load()
                records.append(self.mark(session, submission.student, document))
        best = max(records, key=lambda record: record.result.score or 0)
        remarks = list(choice.passed_over)
        if len(records) > 1:
            names = ", ".join(record.result.file for record in records)
            remarks.append(f"Several files hold work ({names}). {best.result.file} scores highest.")
        best.staff.ambiguities = remarks
        best.result.notes[:0] = [Note(message=remark) for remark in remarks]
        return best

    def open(
        self,
        document: Document,
        files: dict[str, bytes],
        launcher: Launcher,
        must_confine: bool = False,
    ) -> closing[ConfinedSession]:
        """The document in the sandbox, beside these files and the exercise's data."""
        files = self._data | files
        return closing(
            ConfinedSession(launcher, self.exercise, Program(document), files, must_confine)
        )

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
            course=self.exercise.course.settings.title,
            student=student,
            status=status,
            score=0,
            max_score=float(graded),
            message=message,
            public_only=self.public_only,
            hidden_points=float(total - graded),
        )
