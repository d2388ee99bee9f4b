"""Grades submissions to one exercise."""

from collections.abc import Sequence
from contextlib import closing
from fractions import Fraction
from itertools import islice

from msgspec.structs import replace

from grader.checks.failure import InvalidCredit
from grader.course import Exercise
from grader.course.answers import reference_files
from grader.course.layout import OPEN_SEED
from grader.course.modules import course_error, forget_modules
from grader.errors import CourseError
from grader.judge.answers.base import Answers
from grader.judge.answers.live import LiveAnswers
from grader.judge.answers.recorded import RecordedAnswers
from grader.judge.answers.solution import definitions_in
from grader.judge.fault import fault
from grader.judge.machine import HELD, note_doubts
from grader.judge.marking import Marking
from grader.judge.opening import Opener
from grader.judge.retries import notes_on, retries
from grader.judge.running.confined import ConfinedSession
from grader.judge.running.session import Session
from grader.judge.running.suite import PUBLIC_SEED, collect
from grader.judge.shortcut import first_mode
from grader.judge.untimed import as_counted, notes_on_untimed
from grader.result import CheckStatus, Note, Record, Result, Status, exact
from grader.sandbox.control.launcher import Launcher
from grader.submission.choice import Choice, choose
from grader.submission.document import Document
from grader.submission.files import Submission
from grader.submission.packages import GATHERER, in_their_packages
from grader.submission.program import Mode
from grader.submission.written import find_answers

MOST_NOTES = 20
MOST_RUNS = 9  # of one file


class Judge:
    """Collects the checks once. Raises `CourseError` if the exercise itself is broken."""

    def __init__(
        self, exercise: Exercise, public_only: bool = False, launcher: Launcher | None = None
    ) -> None:
        """With a launcher, a source notebook's tests are first run on its solutions."""
        forget_modules(exercise)
        self.exercise = exercise
        self.public_only = public_only or not exercise.has_solutions
        self.seed = OPEN_SEED if self.public_only else exercise.course.seed
        self.public_seed = PUBLIC_SEED
        self._last_read: tuple[Submission, Submission, Choice] | None = None
        self.answers: Answers = (LiveAnswers if exercise.has_solutions else RecordedAnswers)(
            exercise
        )
        cells, with_hidden = self.answers.cells, not self.public_only
        tests = []
        if cells:  # other exercises need not wait for these imports
            from grader.judge.cells.check import cell_checks
            from grader.judge.cells.session import run_solution

            tests = cell_checks(exercise, cells, with_hidden)
        self._opener = Opener(exercise, tests, self.answers.starter)
        counted = [test for test in tests if test.counts]
        self.checks = as_counted(collect(exercise, with_hidden, counted), exercise)
        if tests and launcher:
            with self.open_files(reference_files(exercise), launcher) as session:
                run_solution(session, tests)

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

    def explain(
        self,
        submission: Submission,
        result: Result,
        launcher: Launcher,
        must_confine: bool,
        classmates: Sequence[str] = (),
    ) -> None:
        """Adds a small input, a trace and the faulty line to the tasks that lost points."""
        launcher.preload_search()
        from grader.judge.faults.explaining import explain, tasks_to_explain  # after the verdict

        if not (tasks := tasks_to_explain(result)):
            return
        submission, choice = self._read(submission)
        graded = (d for d in choice.documents if d.path == result.file or d.name == GATHERER)
        for document in islice(graded, 1):
            mode = Mode(only_needed=True)
            rights = [definitions_in({"classmate.py": code.encode()}) for code in classmates]
            with self.open(document, launcher, submission, mode, must_confine) as session:
                session.load()
                for task in tasks:
                    explain(task, result, session, self.checks, self.answers, rights)

    def _read(self, submission: Submission) -> tuple[Submission, Choice]:
        """The last one is kept, since it is explained next."""
        if self._last_read is None or self._last_read[0] is not submission:
            placed = in_their_packages(submission, self.exercise)
            self._last_read = submission, placed, choose(placed, self.exercise)
        return self._last_read[1:]

    def _grade(self, submission: Submission, launcher: Launcher, must_confine: bool) -> Record:
        self._last_read = None
        submission, choice = self._read(submission)
        if not choice.documents:
            record = Record(result=self._result(submission.student, choice.status, choice.message))
            record.answers = find_answers(self.exercise, submission, [])
            if any(record.answers.values()) and choice.status is Status.MISSING:
                record.result.status = Status.GRADED
            return record
        best, missing = None, list[str]()
        for document in choice.documents:
            if best is None or not best.result.full_marks:
                record = self._best_run(document, submission, launcher, must_confine)
                missing += record.staff.missing_libraries
                best = record if best is None or _rank(record) > _rank(best) else best
        assert best is not None
        if missing and not best.result.full_marks:  # another file might have scored higher
            best.result.held, best.staff.missing_libraries = HELD, sorted(set(missing))
        best.answers = find_answers(self.exercise, submission, best.cells)
        remarks = list(choice.passed_over)
        if len(choice.rivals) > 1:
            names = ", ".join(choice.rivals)
            remarks.append(f"Several files hold work ({names}). {best.result.file} scores highest.")
        best.staff.ambiguities = remarks
        best.result.notes[:0] = [Note(message=remark) for remark in remarks]
        return best

    def _best_run(
        self, document: Document, submission: Submission, launcher: Launcher, must_confine: bool
    ) -> Record:
        """Each run is a new process, so what a student reads has still seen no hidden input."""
        modes, records = [first_mode(document, self.exercise)], []
        for mode in islice(modes, MOST_RUNS):
            with self.open(document, launcher, submission, mode, must_confine) as session:
                session.load()
                records.append(self.mark(session, submission.student))
            if records[-1].result.full_marks:
                break
            modes += [new for new in retries(session, records[-1]) if new not in modes]
        if modes[0].only_needed:  # between equal scores, a run with the demos has more to say
            records.append(records.pop(0))
        return max(records, key=_rank)

    def open(
        self,
        document: Document,
        launcher: Launcher,
        submission: Submission | None = None,
        mode: Mode | None = None,
        must_confine: bool = False,
    ) -> closing[ConfinedSession]:
        """The document in the sandbox, among the submission's files and the exercise's data."""
        submission = submission or Submission(student="")
        return self._opener.open(document, launcher, submission, mode or Mode(), must_confine)

    def open_files(self, files: dict[str, bytes], launcher: Launcher) -> closing[ConfinedSession]:
        """One of the course's own answers, in the sandbox."""
        submission = Submission(student="", files=files)
        choice = choose(submission, self.exercise)
        if not choice.documents:
            raise CourseError(f"{self.exercise.reference}: {choice.message}")
        return self.open(choice.documents[0], launcher, submission)

    def mark(self, session: Session, student: str) -> Record:
        """Marks a solution that is ready for calls."""
        marking = Marking(session, self.checks, self.answers, self.seed, self.public_seed)
        marking.run()
        result = self._result(student, Status.GRADED)
        result.tasks = marking.tasks()
        result.score = float(sum(marks.score for marks in marking.marks.values()))
        result.confinement = session.confinement
        record = Record(result=result)
        record.picture, record.pictures = marking.drawn
        for marks in marking.marks.values():
            hidden = (failure for failure in marks.failures if failure.check.hidden)
            record.staff.hidden |= {failure.check.id: failure.in_full() for failure in hidden}
            if behaviour := marks.behaviour:
                record.staff.behaviours[marks.name] = behaviour
        if isinstance(session, ConfinedSession):
            document = session.program.document
            result.file = document.path
            result.notes = [*notes_on(session), *session.program.notes[:MOST_NOTES]]
            result.notes[:0] = session.program.replacements(result.tasks)
            for cell in document.cells:
                drawn = [image for number, image in session.figures if number == cell.number]
                record.cells.append(replace(cell, images=cell.images or drawn))
            record.files = {path: m.cells[0].source for path, m in session.program.modules.items()}
            if document.name == GATHERER:  # they have no main file, so the first stands in
                result.file = next(iter(record.files), "")
                record.cells[0].source = record.files.pop(result.file, "")
            note_doubts(record, session, marking.marks.values())
        result.notes += notes_on_untimed(self.checks)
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


def _rank(record: Record) -> tuple[float, int]:
    """Between equal scores, the run in which more public checks reached a value says more."""
    checks = (check for task in record.result.tasks for check in task.checks if not check.hidden)
    reached = (CheckStatus.PASSED, CheckStatus.FAILED, CheckStatus.FORBIDDEN)
    return record.result.score or 0, sum(check.status in reached for check in checks)
