"""An exercise under verification: the means to grade its answers, and what has been found."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from grader.course import Exercise
from grader.course.answers import Files
from grader.errors import CourseError
from grader.judge.answers.live import LiveAnswers
from grader.judge.answers.recorded import RecordedAnswers, Recording
from grader.judge.grader import Grader
from grader.judge.running.suite import PUBLIC_SEED
from grader.result import Check, CheckStatus, Record, Task
from grader.submission.files import Submission

SEEDS = 8
Seeds = tuple[str, str]  # hidden, public


@dataclass
class Verdict:
    """A problem would give wrong marks or wrong feedback. A warning is a thin spot."""

    proved: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    slow: list[str] = field(default_factory=list)  # the warnings that depend on the machine
    mutants: int = 0  # how many were tried
    survivors: list[str] = field(default_factory=list)  # those that keep full marks
    recording: bytes = b""  # with which the handout was tried

    def __add__(self, other: "Verdict") -> "Verdict":
        both = Verdict(**{name: own + vars(other)[name] for name, own in vars(self).items()})
        both.problems = list(dict.fromkeys(both.problems))
        return both


class Verification:
    """Raises `CourseError` for an exercise that cannot be graded at all."""

    def __init__(self, grader: Grader, exercise: Exercise, seeds: int) -> None:
        if not exercise.has_solutions:
            raise CourseError(f"{exercise.private}: there are no solutions to verify against.")
        self.exercise, self.grader = exercise, grader
        self.launcher = grader.launcher(exercise.name)
        self.judge = grader.judge(exercise.name)
        assert isinstance(self.judge.answers, LiveAnswers)
        self.answers = self.judge.answers
        # The course's own pair, then others. Public checks are redrawn too.
        self.seeds: list[Seeds] = [(self.judge.seed, PUBLIC_SEED)]
        draws = any(check.draws for check in self.judge.checks)
        self.seeds += [(f"hidden {n}", f"public {n}") for n in range(1, seeds if draws else 1)]
        self.verdict = Verdict()
        packed = msgspec.msgpack.encode(self.answers.record_marking(self.judge.checks))
        self.handout = RecordedAnswers(exercise, msgspec.msgpack.decode(packed, type=Recording))

    def grade(self, files: Files, **changes: object) -> Record:
        """`changes` replace the judge's attributes."""
        judge = copy.copy(self.judge)
        vars(judge).update(changes)
        record = judge.grade(Submission(student="verify", files=files), self.launcher)
        if record.staff.fault:
            raise CourseError(record.staff.fault)
        return record


def place_of_first(answer: Path, tasks: Iterator[Task]) -> str:
    """In a file, or in the file of a folder that holds the task."""
    location = next((task.location for task in tasks if task.location), None)
    files = sorted(answer.rglob(location.file)) if location and answer.is_dir() else []
    return f"{[*files, answer][0]}:{location.line if location else 1}"


def first_loss(record: Record) -> str:
    checks: list[Check] = [check for task in record.result.tasks for check in task.checks]
    for check in (record.staff.hidden.get(check.id, check) for check in checks):
        if check.status is not CheckStatus.PASSED:
            evidence = check.evidence
            facts = [evidence.difference, evidence.error, evidence.call[:400]] if evidence else []
            return " ".join(filter(None, [f"{check.id}, {check.status}.", check.message, *facts]))
    return record.result.message
