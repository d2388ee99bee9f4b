"""A class's download, as one entry for each student."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Self

from grader.course import Exercise
from grader.errors import UsageError
from grader.platforms.downloads.entry import Entry, ListedAttempt
from grader.platforms.downloads.part import Part
from grader.platforms.downloads.recognition import original_name, survey
from grader.platforms.identity import Identity, Platform, fold, safe_id, unused_id
from grader.submission.document import is_code_file
from grader.submission.reading.tree import Refused, on_disk


@dataclass
class Download:
    platform: Platform
    entries: list[Entry]  # they can be loaded until this is closed
    problems: list[str]  # what belongs to no student
    _stack: ExitStack

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def read_class(source: Path, exercises: Sequence[Exercise]) -> Download:
    """`source` is a folder or an archive, laid out by any of the platforms or by none."""
    if not source.exists():
        raise UsageError(f"{source} does not exist.")
    if source.is_file() and is_code_file(source.name):
        raise UsageError(f"{source} is one submission. A class is a folder or an archive of them.")
    with ExitStack() as stack:
        try:
            platform, parts, problems = survey(on_disk(source), exercises, stack)
        except (Refused, PermissionError) as cause:
            raise UsageError(f"{source} cannot be read: {cause}.") from None
        return Download(platform, _entries(platform, parts), problems, stack.pop_all())


def _entries(platform: Platform, parts: list[Part]) -> list[Entry]:
    by_student: dict[str, list[Part]] = defaultdict(list)
    for part in sorted(parts, key=lambda part: part.student):
        by_student[part.student].append(part)
    lookalikes = defaultdict(list)
    for student in by_student:
        lookalikes[original_name(student)].append(student)
    # Ids that need no change are given out first, so that none is displaced by a changed one.
    entries = []
    taken: set[str] = set()
    for key in sorted(by_student, key=lambda key: safe_id(key) != key):
        own = by_student[key]
        student = safe_id(key)
        # Only where file names ignore letter case would one student's page replace another's.
        if student != key or sys.platform != "linux":
            student = unused_id(student, taken)
        taken.add(fold(student))
        attempts = _attempts(own)
        ambiguities = [part.ambiguity for part in own if part.ambiguity]
        for other in lookalikes[original_name(key)][:4]:
            if other != key:
                ambiguities.append(f"{key} and {other} may be one student. Each was graded.")
        if len(attempts) > 1 and not all(attempt.received for attempt in attempts):
            labels = "; ".join(attempt.label for attempt in attempts)
            ambiguities.append(f"The attempts' dates cannot be read, nor their order: {labels}.")
        identity = Identity(
            student=student,
            name=max((part.name for part in own), key=len),
            platform=platform,
            identifiers={kind: value for part in own for kind, value in part.identifiers.items()},
            folder=own[0].source,
            received=attempts[0].received,
            late=own[0].late and all(part.late for part in own),
            ambiguities=ambiguities,
        )
        entries.append(Entry(identity, attempts))
    return sorted(entries, key=lambda entry: entry.student)


def _attempts(parts: list[Part]) -> list[ListedAttempt]:
    attempts: dict[str, ListedAttempt] = {}
    for part in parts:
        label = f"{part.received:%Y-%m-%d %H:%M %Z}".strip() if part.received else part.attempt
        attempt = attempts.setdefault(
            part.attempt, ListedAttempt(label, part.received, part.source)
        )
        attempt.serial = max(attempt.serial, part.serial)
        attempt.nodes += [part.node] if part.node else []

    def order(attempt: ListedAttempt) -> tuple[float, str]:
        time = attempt.received
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else 0, attempt.label

    return sorted(attempts.values(), key=order, reverse=True)
