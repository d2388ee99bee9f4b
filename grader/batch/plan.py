"""Compares a download with the gradebook, for one exercise, and keeps the outcomes."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from grader.batch.attendance import Attendance, Attendee, call_class
from grader.batch.keys import key_of, work_of
from grader.batch.protocol import Graded, Job
from grader.course import Exercise
from grader.gradebook.book import Gradebook
from grader.gradebook.layout import exercise_folder, student_files
from grader.gradebook.marks import ClassTerms, carry_rulings, in_force
from grader.gradebook.outputs import Outputs
from grader.gradebook.rows import Grading, Receipt, Sheet, Standing
from grader.gradebook.snapshot import snapshot_of
from grader.gradebook.terms import settle
from grader.intake.download import Download
from grader.intake.people import Person
from grader.intake.submission import Submission
from grader.reports.student_files import stamp_of
from grader.result import Status

Move = tuple[str, float, float]  # a student, and the checks' score before and after


class Plan:
    """Nothing that it writes is committed before the first outcome, so a refusal leaves none."""

    def __init__(self, book: Gradebook, exercise: Exercise, basis: str) -> None:
        self.exercise = exercise
        self.due: list[Attendee] = []
        self.reused = 0
        self.dropped: list[str] = []
        self._book, self._name = book, exercise.name
        self._before = book.standings(exercise.name)
        tasks = {name: task.points for name, task in exercise.tasks.items()}
        self._sheet = Sheet(title=exercise.title, points=exercise.points, tasks=tasks, basis=basis)
        earlier = book.exercises().get(exercise.name)
        if earlier is None or earlier.basis != basis:
            book.put_snapshot(exercise.name, snapshot_of(exercise))
        book.put_exercise(exercise.name, self._sheet)

    @cached_property
    def _terms(self) -> ClassTerms:
        return ClassTerms(self._book, self._name, self._sheet)

    def survey(self, download: Download, roster: list[Person] | None, prune: bool) -> None:
        """Finds who is `due`: new, changed, or last met with a grader fault."""
        earlier = [s.identity for s, grading in self._before.values() if _handed_in(grading)]
        attendance = call_class(download, roster, [] if prune else earlier)
        self._sheet.remarks = attendance.remarks
        self._settle_vanished(attendance, prune)
        for attendee in attendance.attendees:
            submission = attendee.load(self.exercise)
            before, grading = self._before.get(attendee.student, (None, None))
            if (
                grading is None
                or grading.key != key_of(submission, self._sheet.basis)
                or grading.summary.status is Status.GRADER_FAULT
            ):
                self.due.append(attendee)
                continue
            self.reused += 1
            self._note_receipt(attendee, submission, grading.summary.work)
            if (standing := self._standing(attendee, submission)) != before:
                self._book.put_standing(self._name, attendee.student, grading.id, standing)

    def jobs(self) -> Iterator[tuple[Attendee, Job]]:
        """Files are read as they are needed, so that a class is never in memory."""
        for attendee in self.due:
            submission = attendee.load(self.exercise)
            work = work_of(submission)
            self._note_receipt(attendee, submission, work)
            terms, basis = self._terms.of(attendee.student, work), self._sheet.basis
            job = Job(
                exercise=self._name, submission=submission, terms=terms, basis=basis, work=work
            )
            yield attendee, job

    def keep(self, attendee: Attendee, job: Job, graded: Graded, outputs: Outputs) -> None:
        book, student = self._book, attendee.student
        key = key_of(job.submission, job.basis)
        grading = book.add_grading(self._name, student, key, graded.packed)
        book.put_standing(self._name, student, grading, self._standing(attendee, job.submission))
        paths = student_files(exercise_folder(self._name, book.exercises()), student)
        stamp = stamp_of(grading, settle(graded.packed.summary, job.terms))
        outputs.write(stamp, dict(zip(paths, graded.files, strict=True)))

    def finish(self) -> None:
        self._book.put_exercise(self._name, replace(self._sheet, finished=True))

    def moves(self) -> list[Move]:
        """Since the last whole run, so that neither an interruption nor a fault hides one."""
        moves = []
        for student, (standing, grading) in self._book.standings(self._name).items():
            before, now = standing.announced, grading.summary.score
            if now is not None and now != before:
                standing = replace(standing, announced=now)
                self._book.put_standing(self._name, student, grading.id, standing)
                if before is not None:
                    moves.append((student, before, now))
        return moves

    def _settle_vanished(self, attendance: Attendance, prune: bool) -> None:
        """A download of the late work alone must not take away everybody else's marks."""
        decided = {ruling.student for ruling in in_force(self._book, self._name).values()}
        for student in sorted(self._before.keys() - {a.student for a in attendance.attendees}):
            standing, grading = self._before[student]
            if not _handed_in(grading) and (successor := attendance.successor(standing.identity)):
                carry_rulings(self._book, self._name, student, successor)
                self._book.drop_standing(self._name, student)
            elif not prune and (_handed_in(grading) or student in decided):
                standing = replace(standing, absent=True)
                self._book.put_standing(self._name, student, grading.id, standing)
            else:
                self._book.drop_standing(self._name, student)
                self.dropped.append(student)

    def _standing(self, attendee: Attendee, submission: Submission) -> Standing:
        before = self._before.get(attendee.student)
        return Standing(
            identity=attendee.identity,
            remarks=[*attendee.remarks, *attendee.identity.ambiguities, *submission.ambiguities],
            announced=before[0].announced if before else None,
        )

    def _note_receipt(self, attendee: Attendee, submission: Submission, work: str) -> None:
        late, known = attendee.identity.late, self._terms.receipts[attendee.student, work]
        receipt = Receipt(submission.received, bool(late))
        if work and (submission.received or late is not None) and receipt not in known:
            self._book.add_receipt(self._name, attendee.student, work, receipt)
            known.append(receipt)


def _handed_in(grading: Grading) -> bool:
    return bool(grading.summary.work) or grading.summary.status is Status.UNREADABLE
