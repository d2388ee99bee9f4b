"""A class's download, as one entry for each student."""

import re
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
from grader.intake.archive import open_archive
from grader.intake.document import is_code_file
from grader.intake.entry import Attempt, Entry
from grader.intake.identity import Identity, Platform, fold, safe_id, unused_id
from grader.intake.layouts import blackboard, brightspace, canvas, folders, gradescope, moodle
from grader.intake.layouts.part import Part
from grader.intake.limits import Allowance
from grader.intake.tree import Escape, File, Folder, Node, Refused, is_archive, is_litter, on_disk

# The most telling patterns come first: a Moodle name with digits in it can look like Canvas's.
_LAYOUTS = {
    Platform.GRADESCOPE: gradescope.parts,
    Platform.MOODLE: moodle.parts,
    Platform.BLACKBOARD: blackboard.parts,
    Platform.BRIGHTSPACE: brightspace.parts,
    Platform.CANVAS: canvas.parts,
}
_PAPERWORK = re.compile(
    r".*\.(csv|tsv|xlsx?|ods|ya?ml|json|toml|log|md|sqlite3?)"
    r"|(readme|index|notes|licen[cs]e|roster|requirements)(\.(txt|html?|pdf))?",
    re.IGNORECASE,
)
_PLATFORMS_OWN = (gradescope.METADATA, "index.html", "scores.csv")
_WRAPPER = re.compile(r"submissions|students|download|export|gradebook|^class$", re.IGNORECASE)
_COPY = re.compile(r" ?\(\d+\)$| - copy$| copy$")
MOST_WRAPPERS = 8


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
            top = _as_folder(on_disk(source), stack)
            platform, parts, problems = _read_folder(top, source.is_file(), exercises, stack)
        except (Refused, PermissionError) as cause:
            raise UsageError(f"{source} cannot be read: {cause}.") from None
        return Download(platform, _entries(platform, parts), problems, stack.pop_all())


def _as_folder(node: File | Folder, stack: ExitStack) -> Folder:
    return node if isinstance(node, Folder) else open_archive(node, Allowance.for_class(), stack)


def _read_folder(
    folder: Folder, packed: bool, exercises: Sequence[Exercise], stack: ExitStack
) -> tuple[Platform, list[Part], list[str]]:
    """Descends through whatever only wraps the class."""
    problems = []
    for depth in range(MOST_WRAPPERS + 1):
        platform, parts, strays = _sort_out(folder)
        problems += strays
        only = parts[0].node if len(parts) == 1 and platform is Platform.PLAIN else None
        inner = _wrapped_class(only, packed, exercises, stack) if depth < MOST_WRAPPERS else None
        if inner is None:
            break
        folder, packed = inner, False
    return platform, parts, problems


def _wrapped_class(
    node: Node | None, packed: bool, exercises: Sequence[Exercise], stack: ExitStack
) -> Folder | None:
    """A lone folder or archive is either the whole class or a class of one."""
    if not (isinstance(node, Folder) or (isinstance(node, File) and is_archive(node))):
        return None
    try:
        # A student's archive must not be given a class's allowance.
        allowance = Allowance.for_class() if _WRAPPER.search(node.name) else Allowance()
        folder = node if isinstance(node, Folder) else open_archive(node, allowance, stack)
        platform, parts, _ = _sort_out(folder)
    except (Refused, PermissionError):
        return None
    if platform is not Platform.PLAIN:
        return folder
    names = {_COPY.sub("", fold(part.student)) for part in parts}
    own = {"exercises", *(fold(exercise.name) for exercise in exercises)}
    if not names or names & own:
        return None
    if _WRAPPER.search(node.name) or len(names) > (1 if packed else 3):
        return folder
    return folder if len(parts) == 1 and _WRAPPER.search(parts[0].source) else None


def _sort_out(folder: Folder) -> tuple[Platform, list[Part], list[str]]:
    nodes = [node for node in folder.children() if not is_litter(node)]
    escapes = [node for node in nodes if isinstance(node, Escape)]
    problems = [f"{node.name} was not read: it points outside the archive." for node in escapes]
    nodes = [node for node in nodes if not isinstance(node, Escape)]
    platform, parts = _recognise(nodes, folder.name)
    claimed = {part.source for part in parts}
    others = [node for node in nodes if node.name not in claimed]
    students = {folders.plain_part(node).student for node in others if not _is_paperwork(node)}
    for node in others:
        part = folders.plain_part(node)
        if part.student not in students:
            if platform is Platform.PLAIN or node.name not in _PLATFORMS_OWN:
                problems.append(f"{node.name} was not graded: it is not a submission.")
            continue
        if platform not in (Platform.PLAIN, Platform.REPOSITORIES):
            part.ambiguity = f"{node.name} is not named as {platform} names submissions."
        parts.append(part)
    return platform, parts, problems


def _is_paperwork(node: Node) -> bool:
    is_text = isinstance(node, File) and not is_code_file(node.name)
    return is_text and bool(_PAPERWORK.fullmatch(node.name))


def _recognise(nodes: list[Node], parent: str) -> tuple[Platform, list[Part]]:
    """Staff add a file or two by hand, so a layout need only explain half of the names."""
    work = {node.name for node in nodes if not _is_paperwork(node)}

    def explains(parts: list[Part]) -> bool:
        return bool(parts) and 2 * len(work.intersection(p.source for p in parts)) >= len(work)

    for platform, layout in _LAYOUTS.items():
        if explains(parts := layout(nodes)):
            return platform, parts
    parts = folders.repository_parts(nodes, parent)
    return (Platform.REPOSITORIES, parts) if explains(parts) else (Platform.PLAIN, [])


def _entries(platform: Platform, parts: list[Part]) -> list[Entry]:
    by_student: dict[str, list[Part]] = defaultdict(list)
    for part in sorted(parts, key=lambda part: part.student):
        by_student[part.student].append(part)
    lookalikes = defaultdict(list)
    for student in by_student:
        lookalikes[_COPY.sub("", fold(student))].append(student)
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
        for other in lookalikes[_COPY.sub("", fold(key))][:4]:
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


def _attempts(parts: list[Part]) -> list[Attempt]:
    attempts: dict[str, Attempt] = {}
    for part in parts:
        label = f"{part.received:%Y-%m-%d %H:%M %Z}".strip() if part.received else part.attempt
        attempt = attempts.setdefault(part.attempt, Attempt(label, part.received))
        attempt.nodes += [part.node] if part.node else []

    def order(attempt: Attempt) -> tuple[float, str]:
        time = attempt.received
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else 0, attempt.label

    return sorted(attempts.values(), key=order, reverse=True)
