"""The unit of work of every command: an exercise's name and a submission in, a Record out."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course import Course
from grader.errors import CourseError
from grader.judge.fault import fault
from grader.result import Record
from grader.sandbox.control.bounds import Bounds
from grader.sandbox.control.launcher import Launcher
from grader.submission.files import Submission

if TYPE_CHECKING:
    from grader.judge.judge import Judge


class Grader(ExitStack):
    """Keeps a judge per exercise, and the warm parent that they share. One per process.

    `private` names more folders that student code must not read, such as the class's files.
    """

    def __init__(
        self,
        course: Course,
        *,
        private: Iterable[Path] = (),
        public_only: bool = False,
        must_confine: bool = False,
    ) -> None:
        super().__init__()
        self.course = course
        self._private = [course.root / "solutions", *private]
        self._public_only = public_only
        self._must_confine = must_confine
        self._launchers: dict[tuple[str, ...], Launcher] = {}
        self._judges: dict[str, Judge] = {}

    def launcher(self, name: str) -> Launcher:
        """Starts the warm parent if need be, without waiting for it."""
        exercise = (
            self._judges[name].exercise if name in self._judges else self.course.exercise(name)
        )
        forbidden = exercise.rules.forbidden
        if forbidden not in self._launchers:
            self._launchers[forbidden] = self.enter_context(
                closing(Launcher(forbidden, self._private))
            )
        return self._launchers[forbidden]

    def judge(self, name: str) -> "Judge":
        if name not in self._judges:
            # Imported late, so that NumPy and pytest load here while the parent is starting.
            from grader.judge.judge import Judge

            self._judges[name] = Judge(self.course.exercise(name), self._public_only)
        return self._judges[name]

    def grade(self, name: str, submission: Submission) -> Record:
        """Raises only if the exercise's settings cannot be read. Other faults are in the Record."""
        launcher = self.launcher(name)
        try:
            judge = self.judge(name)
        except CourseError as error:
            return fault(self.course.exercise(name), submission.student, error)
        interruptions = Bounds.interruptions
        record = judge.grade(submission, launcher, self._must_confine)
        if Bounds.interruptions > interruptions:
            del self._judges[name]  # the course's code was stopped half-way, so it is loaded anew
        return record
