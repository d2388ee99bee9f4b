"""The unit of work of every command: an exercise's name and a submission in, a Record out."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course import Course, Exercise
from grader.course.forbidden import Bans, bans_of
from grader.course.requirements import require_installed, required_modules
from grader.errors import CourseError
from grader.judge.fault import fault
from grader.judge.separate import JudgeSettings, SeparateJudge
from grader.result import Record
from grader.submission.files import Submission

if TYPE_CHECKING:
    from grader.judge.judge import Judge
    from grader.sandbox.control.launcher import Launcher


class Grader(ExitStack):
    """Keeps a judge per exercise, and the warm parent that they share. One per process.

    `private` names more folders that student code must not read, such as the class's files.
    """

    confines_handouts = True  # false in the process that has been confined for that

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
        self._launchers: dict[tuple[Bans, tuple[str, ...]], Launcher] = {}
        self._launcher_of: dict[str, Launcher] = {}
        self._judges: dict[str, Judge] = {}

    def prepare(self, name: str) -> None:
        """Starts the processes that grading will need, without waiting for them."""
        _ = self._separate if self.is_untrusted(name) else self.launcher(name)

    def is_untrusted(self, name: str) -> bool:
        can_confine = self.confines_handouts and sys.platform == "linux"
        return can_confine and Exercise(self.course, name).is_handed_out

    @cached_property
    def _separate(self) -> SeparateJudge:
        settings = JudgeSettings(
            str(self.course.root),
            [*map(str, self._private[1:])],
            self._public_only,
            self._must_confine,
        )
        return self.enter_context(closing(SeparateJudge(settings)))

    def launcher(self, name: str) -> "Launcher":
        """Raises `GradeError` if the exercise's rules or requirements cannot be met."""
        if name not in self._launcher_of:
            from grader.sandbox.control.launcher import Launcher  # a handout's judge has its own

            exercise = self.course.exercise(name)
            require_installed(exercise)
            key = bans_of(exercise), tuple(required_modules(exercise))
            if key not in self._launchers:
                self._launchers[key] = self.enter_context(closing(Launcher(*key, self._private)))
            self._launcher_of[name] = self._launchers[key]
        return self._launcher_of[name]

    def judge(self, name: str) -> "Judge":
        """Loads the exercise's checks into this process, and so trusts them."""
        if name not in self._judges:
            # Imported late, so that NumPy and pytest load here while the parent is starting.
            from grader.judge.judge import Judge

            exercise = self.course.exercise(name)
            launcher = (
                self.launcher(name) if exercise.assignment and exercise.has_solutions else None
            )
            self._judges[name] = Judge(exercise, self._public_only, launcher)
        return self._judges[name]

    def grade(self, name: str, submission: Submission) -> Record:
        """Raises only if the exercise's settings cannot be met. Other faults are in the Record."""
        if self.is_untrusted(name):
            return self._separate.grade(self.course.exercise(name), submission)
        launcher = self.launcher(name)
        try:
            judge = self.judge(name)
        except CourseError as error:
            return fault(self.course.exercise(name), submission.student, error)
        with self._reloading_if_interrupted(name):
            return judge.grade(submission, launcher, self._must_confine)

    def explain(
        self, name: str, submission: Submission, record: Record, classmates: Sequence[str] = ()
    ) -> None:
        """Adds to a graded Record what is found of each failure's cause. It changes no mark."""
        if record.result.full_marks or not record.result.tasks:
            return None
        if self.is_untrusted(name):
            return self._separate.explain(self.course.exercise(name), submission, record)
        with suppress(Exception), self._reloading_if_interrupted(name):  # the mark stands without
            self.judge(name).explain(
                submission, record.result, self.launcher(name), self._must_confine, classmates
            )
        return None

    @contextmanager
    def _reloading_if_interrupted(self, name: str) -> Iterator[None]:
        from grader.sandbox.control.bounds import Bounds  # it needs NumPy, as the judge does

        interruptions = Bounds.interruptions
        try:
            yield
        finally:
            if Bounds.interruptions > interruptions:  # the course's code was stopped half-way
                del self._judges[name]
