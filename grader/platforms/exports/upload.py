"""Fills marks into the gradebook that an instructor exported, and changes nothing else in it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from grader.errors import UsageError
from grader.platforms.exports.columns import (
    Column,
    choices,
    column_called,
    column_for,
    gradebook_columns,
)
from grader.platforms.identity import Identity, Platform
from grader.platforms.matching import match
from grader.platforms.people import Person, read_people
from grader.platforms.spreadsheet import Table, parse_number
from grader.result import Adjustment, Status

_EXCUSED = ("ex", "excused", "exempt")


class Remark(StrEnum):
    NO_ROW = "Graded, but not in the file, so NOT exported"
    DOUBT = "Not certain who is who, so NOT exported"
    FAULT = "Left blank after a grader fault"
    PARTIAL = "Left as they were: not every exercise has an outcome"
    NO_MARK = "Left as they were: nothing was graded"
    KEPT = "Left as they were: excused, or missing here but marked there"
    REPLACED = "Earlier marks that this replaces"
    UNMARKED = "Exported with written answers still unmarked"


class Exportable(Protocol):
    """What an export needs of a gradebook's mark."""

    score: float | None
    max_score: float
    adjustments: list[Adjustment]
    unmarked: list[str]
    feedback: Path

    @property
    def identity(self) -> Identity: ...
    @property
    def status(self) -> Status: ...


@dataclass
class ExerciseMarks:
    name: str
    title: str
    marks: Sequence[Exportable]

    def titles(self) -> set[str]:
        """What its column may be called. Blackboard puts that before each file's name."""
        sent = (m.identity for m in self.marks if m.identity.platform is Platform.BLACKBOARD)
        starts = (who.folder.rpartition(f"_{who.student}_")[0] for who in sent)
        return {self.title, *starts}


@dataclass
class Filling:
    column: Column
    exercises: list[str]
    maximum: float | None
    filled: int = 0
    remarks: dict[Remark, list[str]] = field(default_factory=lambda: defaultdict(list))


def assign_columns(
    table: Table, exercises: Sequence[ExerciseMarks], column: str | None, may_add: bool
) -> dict[Column, Sequence[ExerciseMarks]]:
    """Each exercise to its own column, or else all to one if they `may_add` up."""
    _, columns = gradebook_columns(table)
    own = [column_for(columns, exercise.name, exercise.titles()) for exercise in exercises]
    named = {found: [exercise] for found, exercise in zip(own, exercises, strict=True) if found}
    if column is None and len(named) == len(exercises):
        return dict(named)
    names = [exercise.name for exercise in exercises]
    if len(exercises) > 1 and not may_add:
        raise UsageError(
            f"The marks cover {', '.join(names)}. Name one with --exercise, "
            "or name several to add them up in one column."
        )
    if column is not None:
        return {column_called(table, column): exercises}
    if len(named) == 1 and all(own):
        return dict.fromkeys(named, exercises)
    # The only column will do, unless it is plainly another exercise's.
    if len(columns) == 1 and (named or not re.search(r"(?i)exercise\W*\d", columns[0].name)):
        return {columns[0]: exercises}
    raise UsageError(f"Which column of {table.path} is for {' + '.join(names)}? {choices(table)}")


def fill(
    table: Table, column: Column, exercises: Sequence[ExerciseMarks], most: float | None
) -> Filling:
    """Marks are scaled to `most`, or else to the column's own maximum if it has one."""
    filling = Filling(column, [exercise.name for exercise in exercises], most or column.maximum)
    people = read_people(table)
    marks, doubtful = _marks_by_line(people, exercises, filling.remarks)
    if not marks:
        raise UsageError(
            f"No row of {table.path} is a student who was graded. If it is this assignment's "
            "file, export it with names, or run `grade batch` with a --roster that has both "
            "the students' names and the ids in this file."
        )
    decimal = _decimal_mark(table, column)
    for person in people:
        own, before = marks.get(person.row.line, []), person.row[column.index]
        if remark := _reason_to_leave(own, len(exercises), before):
            if person.row.line not in doubtful:
                filling.remarks[remark].append(str(person))
            continue
        score = _total(own, filling.maximum)
        table.fill(person.row, column.index, score, decimal)
        filling.filled += score is not None
        if score is None:
            filling.remarks[Remark.FAULT].append(str(person))
        elif any(mark.unmarked for mark in own):
            filling.remarks[Remark.UNMARKED].append(str(person))
        after = person.row[column.index]
        if parse_number(before) not in (None, parse_number(after)):
            filling.remarks[Remark.REPLACED].append(f"{person}: {before} -> {after or 'blank'}")
    return filling


def _marks_by_line(
    people: list[Person], exercises: Sequence[ExerciseMarks], remarks: Mapping[Remark, list[str]]
) -> tuple[dict[int, list[Exportable]], set[int]]:
    marks: dict[int, list[Exportable]] = defaultdict(list)
    doubtful: set[int] = set()
    for exercise in exercises:
        matches = match(people, [mark.identity for mark in exercise.marks])
        remarks[Remark.DOUBT].extend(matches.doubts)
        doubtful |= matches.doubtful_lines
        for mark in exercise.marks:
            student, name = mark.identity.student, mark.identity.name
            if person := matches.people.get(student):
                marks[person.row.line].append(mark)
            elif student not in matches.doubtful_students:
                remarks[Remark.NO_ROW].append(f"{name} ({student})" if name else student)
    return marks, doubtful


def _reason_to_leave(marks: list[Exportable], expected: int, before: str) -> Remark | None:
    if len(marks) < expected:
        return Remark.PARTIAL if marks else Remark.NO_MARK
    missing = all(mark.status is Status.MISSING and not mark.adjustments for mark in marks)
    if before.lower() in _EXCUSED or (missing and parse_number(before)):
        return Remark.KEPT
    return None


def _total(marks: list[Exportable], maximum: float | None) -> float | None:
    scores = [mark.score for mark in marks if mark.score is not None]
    if len(scores) < len(marks):
        return None
    possible = sum(mark.max_score for mark in marks)
    return sum(scores) * maximum / possible if maximum and possible else sum(scores)


def _decimal_mark(table: Table, column: Column) -> str:
    """A platform reads numbers as it wrote them."""
    cells = [column.most, *(cell for row in table.rows for cell in row.cells)]
    marks = [found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d\d?", cell))]
    return max(".,", key=marks.count)
