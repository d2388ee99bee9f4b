"""Compares a download with the gradebook, for one exercise, and keeps the outcomes."""

from functools import cached_property

from msgspec.structs import replace

from grader.batch.class_list import ClassList, Member, list_class
from grader.batch.keys import key_of, work_of
from grader.course import Exercise
from grader.gradebook.arithmetic import Mark
from grader.gradebook.book import Gradebook
from grader.gradebook.marks import ClassMarks, carry_decisions, in_force
from grader.gradebook.rows import Enrolment, ExerciseInfo, Grading, Receipt, Summary
from grader.gradebook.snapshot import snapshot_of
from grader.platforms.downloads.download import Download
from grader.platforms.people import Person
from grader.result import Record, Status
from grader.similarity.fingerprint import fingerprint
from grader.submission.files import Submission

Move = tuple[str, float, float]  # a student, and the checks' score before and after


class Plan:
    """Nothing that it writes is committed before the first outcome, so a refusal leaves none."""

    def __init__(self, book: Gradebook, exercise: Exercise, basis: str) -> None:
        self.exercise = exercise
        self.due: list[Member] = []
        self.reused = 0
        self.dropped: list[str] = []
        self._book, self._name = book, exercise.name
        self._before = book.enrolments(exercise.name)
        tasks = {name: task.points for name, task in exercise.tasks.items()}
        self._info = ExerciseInfo(
            title=exercise.title, points=exercise.points, tasks=tasks, basis=basis
        )
        earlier = book.exercises().get(exercise.name)
        if earlier is None or earlier.basis != basis:
            book.put_snapshot(exercise.name, snapshot_of(exercise))
        book.put_exercise(exercise.name, self._info)

    @cached_property
    def _marks(self) -> ClassMarks:
        return ClassMarks(self._book, self._name)

    def survey(self, download: Download, roster: list[Person] | None, prune: bool) -> None:
        """Finds who is `due`: new, changed, or last met with a grader fault."""
        earlier = [s.identity for s, grading in self._before.values() if _handed_in(grading)]
        class_list = list_class(download, roster, [] if prune else earlier)
        self._info.remarks = class_list.remarks
        self._settle_vanished(class_list, prune)
        for member in class_list.members:
            submission = member.load(self.exercise)
            before, grading = self._before.get(member.student, (None, None))
            if (
                grading is None
                or grading.key != key_of(submission, self._info.basis)
                or grading.summary.status is Status.GRADER_FAULT
            ):
                self.due.append(member)
                continue
            self.reused += 1
            self._note_receipt(member, submission, grading.summary.work)
            if (enrolment := self._enrolment(member, submission)) != before:
                self._book.put_enrolment(self._name, member.student, grading.id, enrolment)

    def keep(self, member: Member, submission: Submission, record: Record) -> Mark:
        basis, work = self._info.basis, work_of(submission)
        self._note_receipt(member, submission, work)
        key, summary = key_of(submission, basis), Summary.of(record, basis, work)
        grading = self._book.add_grading(
            self._name, key, summary, record, fingerprint(record.cells)
        )
        enrolment = self._enrolment(member, submission)
        self._book.put_enrolment(self._name, member.student, grading.id, enrolment)
        return self._marks.of(enrolment, grading)

    def finish(self) -> None:
        self._book.put_exercise(self._name, replace(self._info, finished=True))

    def moves(self) -> list[Move]:
        """Since the last whole run, so that neither an interruption nor a fault hides one."""
        moves = []
        for student, (enrolment, grading) in self._book.enrolments(self._name).items():
            before, now = enrolment.announced, grading.summary.score
            if now is not None and now != before:
                enrolment = replace(enrolment, announced=now)
                self._book.put_enrolment(self._name, student, grading.id, enrolment)
                if before is not None:
                    moves.append((student, before, now))
        return moves

    def _settle_vanished(self, class_list: ClassList, prune: bool) -> None:
        """A download of the late work alone must not take away everybody else's marks."""
        decided = {decision.student for decision in in_force(self._book, self._name).values()}
        for student in sorted(self._before.keys() - {a.student for a in class_list.members}):
            enrolment, grading = self._before[student]
            if not _handed_in(grading) and (successor := class_list.successor(enrolment.identity)):
                carry_decisions(self._book, self._name, student, successor)
                self._book.drop_enrolment(self._name, student)
            elif not prune and (_handed_in(grading) or student in decided):
                enrolment = replace(enrolment, absent=True)
                self._book.put_enrolment(self._name, student, grading.id, enrolment)
            else:
                self._book.drop_enrolment(self._name, student)
                self.dropped.append(student)

    def _enrolment(self, member: Member, submission: Submission) -> Enrolment:
        before = self._before.get(member.student)
        return Enrolment(
            identity=member.identity,
            remarks=[*member.remarks, *member.identity.ambiguities, *submission.ambiguities],
            announced=before[0].announced if before else None,
        )

    def _note_receipt(self, member: Member, submission: Submission, work: str) -> None:
        late, known = member.identity.late, self._marks.receipts[member.student, work]
        receipt = Receipt(submission.received, bool(late))
        if work and (submission.received or late is not None) and receipt not in known:
            self._book.add_receipt(self._name, member.student, work, receipt)
            known.append(receipt)


def _handed_in(grading: Grading) -> bool:
    return bool(grading.summary.work) or grading.summary.status is Status.UNREADABLE
