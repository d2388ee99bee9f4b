"""A class's download, as one entry for each student."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from grader.course import Exercise
from grader.intake.identity import Identity, Platform
from grader.intake.single import read_submission
from grader.intake.submission import Submission


@dataclass
class Entry:
    identity: Identity
    path: Path

    @property
    def student(self) -> str:
        return self.identity.student

    def load(self, exercise: Exercise) -> Submission:
        return read_submission(self.path, exercise, self.student)


@dataclass
class Download:
    platform: Platform
    entries: list[Entry]
    problems: list[str]

    def close(self) -> None:
        self.entries = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def read_class(source: Path, exercises: Sequence[Exercise]) -> Download:
    children = sorted(source.iterdir())
    entries = [Entry(Identity(student=c.name if c.is_dir() else c.stem), c) for c in children]
    return Download(Platform.PLAIN, entries, [])
