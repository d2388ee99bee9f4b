"""What the gradebook's JSON columns hold. Fields may be added, but never renamed or removed."""

from datetime import datetime
from typing import Literal, Self

from msgspec import Struct

from grader.platforms.identity import Identity
from grader.result import CheckStatus, Record, Status


class ExerciseInfo(Struct, kw_only=True):
    """An exercise as it was last graded."""

    title: str
    points: float
    tasks: dict[str, float]
    basis: str  # digest of the checks, data, settings, seed and grader
    finished: bool = False  # whether the last run gave every student an outcome
    remarks: list[str] = []  # about the download as a whole, such as files of no student


class Summary(Struct, kw_only=True):
    """The part of a Record that is small enough to hold for a whole class."""

    status: Status
    score: float | None
    max_score: float
    tasks: dict[str, float] = {}
    message: str = ""
    attempted: bool = False
    forbidden: list[str] = []  # tasks that called a forbidden library
    behaviours: dict[str, str] = {}
    ambiguities: list[str] = []
    fault: str = ""  # the last line of its cause
    basis: str = ""
    work: str = ""  # digest of the files' contents, whatever their names; empty for no files

    @classmethod
    def of(cls, record: Record, basis: str, work: str) -> Self:
        result = record.result
        return cls(
            status=result.status,
            score=result.score,
            max_score=result.max_score,
            tasks={task.name: task.score for task in result.tasks},
            message=result.message,
            attempted=result.attempted,
            forbidden=[
                task.name
                for task in result.tasks
                if any(check.status is CheckStatus.FORBIDDEN for check in task.checks)
            ],
            behaviours=record.staff.behaviours,
            ambiguities=record.staff.ambiguities,
            fault=record.staff.fault.strip().rpartition("\n")[2][:500],
            basis=basis,
            work=work,
        )


class Enrolment(Struct, kw_only=True):
    """What the latest download and roster say about a student."""

    identity: Identity
    remarks: list[str] = []
    absent: bool = False  # graded before, but not in the latest download
    announced: float | None = None  # the checks' score at the end of the last whole run


class Grading(Struct):
    id: int
    key: str
    summary: Summary


class Receipt(Struct, frozen=True):
    """When some work arrived, if the platform says, and whether the platform calls that late."""

    received: datetime | None = None  # without a zone if the platform gives none
    late: bool = False


Kind = Literal["override", "written", "comment", "extension", "received", "question", "deadline"]


class Decision(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One staff decision. It replaces any earlier one of the same kind, student and item."""

    kind: Kind
    student: str = ""  # empty for the whole class
    item: str = ""  # a task or a written question
    cleared: bool = False  # withdraws the earlier decision
    points: float = 0
    time: str = ""
    penalty: str = ""  # for each day late: points, or a percentage such as "10%"
    at_most: str = ""
    comment: str = ""
    work: str = ""  # what the student had handed in when this was decided

    @property
    def subject(self) -> tuple[str, str, str]:
        return self.kind, self.student, self.item
