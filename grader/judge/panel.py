"""The unit of work of every command: an exercise's name and a submission in, a Record out."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from grader.course import Course
from grader.errors import CourseError
from grader.intake.submission import Submission
from grader.result import Record
from grader.sandbox.nursery import Nursery

if TYPE_CHECKING:
    from grader.judge.judge import Judge


class Panel:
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
        self.course = course
        self._private = [course.root / "solutions", *private]
        self._public_only = public_only
        self._must_confine = must_confine
        self._nurseries: dict[tuple[str, ...], Nursery] = {}
        self._judges: dict[str, Judge] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._nurseries:
            self._nurseries.popitem()[1].close()

    def nursery(self, name: str) -> Nursery:
        """Starts the warm parent if need be, without waiting for it."""
        exercise = (
            self._judges[name].exercise if name in self._judges else self.course.exercise(name)
        )
        forbidden = exercise.rules.forbidden
        if forbidden not in self._nurseries:
            self._nurseries[forbidden] = Nursery(forbidden, self._private)
        return self._nurseries[forbidden]

    def judge(self, name: str) -> "Judge":
        if name not in self._judges:
            # Imported late, so that NumPy and pytest load here while the parent is starting.
            from grader.judge.judge import Judge

            self._judges[name] = Judge(self.course.exercise(name), self._public_only)
        return self._judges[name]

    def grade(self, name: str, submission: Submission) -> Record:
        """Raises only if the exercise's settings cannot be read. Other faults are in the Record."""
        nursery = self.nursery(name)
        try:
            judge = self.judge(name)
        except CourseError as error:
            from grader.judge.judge import fault

            return fault(self.course.exercise(name), submission.student, error)
        return judge.grade(submission, nursery, self._must_confine)
