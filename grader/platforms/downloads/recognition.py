"""Which platform laid a download out, and whose each name in it is."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import IO

from msgspec.structs import replace

from grader.course import Exercise
from grader.errors import UsageError
from grader.platforms.downloads import blackboard, brightspace, canvas, folders, gradescope, moodle
from grader.platforms.downloads.part import Part
from grader.platforms.identity import Platform, fold
from grader.submission.document import is_code_file
from grader.submission.reading.archive import open_archive
from grader.submission.reading.limits import MOST_INNER_ARCHIVE_BYTES, Allowance
from grader.submission.reading.tree import (
    Escape,
    File,
    Folder,
    Node,
    Refused,
    holds,
    is_archive,
    is_litter,
)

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


def original_name(student: str) -> str:
    """`Ada`, `ada` and `ada (1)` are probably one student."""
    return _COPY.sub("", fold(student))


def survey(
    source: File | Folder, exercises: Sequence[Exercise], stack: ExitStack
) -> tuple[Platform, list[Part], list[str]]:
    """Descends through whatever only wraps the class. The strings say what belongs to nobody."""
    packed = isinstance(source, File)
    folder = _as_folder(source, Allowance.for_class(), stack)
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


def _as_folder(node: File | Folder, allowance: Allowance, stack: ExitStack) -> Folder:
    if isinstance(node, Folder):
        return node
    archive = open_archive(node, allowance, stack)
    return Folder(archive.name, partial(_vouched_for, archive, node.name))


def _vouched_for(folder: Folder, download: str) -> list[Node]:
    """A file that the class's own archive cannot give back is no student's fault."""

    def opened(file: File) -> IO[bytes]:
        try:
            return file.open()
        except Refused as cause:
            if file.size > MOST_INNER_ARCHIVE_BYTES:
                raise
            raise UsageError(
                f"{file.name} cannot be read from {download}: {cause}. "
                "Nothing was added. Download it again."
            ) from None

    def guarded(node: Node) -> Node:
        if isinstance(node, Folder):
            return Folder(node.name, partial(_vouched_for, node, download))
        return replace(node, open=partial(opened, node)) if isinstance(node, File) else node

    return list(map(guarded, folder.children()))


def _wrapped_class(
    node: Node | None, packed: bool, exercises: Sequence[Exercise], stack: ExitStack
) -> Folder | None:
    """A lone folder or archive is either the whole class or a class of one."""
    if not (isinstance(node, Folder) or (isinstance(node, File) and is_archive(node))):
        return None
    try:
        # A student's archive must not be given a class's allowance.
        allowance = Allowance.for_class() if _WRAPPER.search(node.name) else Allowance()
        folder = _as_folder(node, allowance, stack)
        platform, parts, _ = _sort_out(folder)
    except (Refused, PermissionError):
        return None
    if platform is not Platform.PLAIN:
        return folder
    names = {original_name(part.student) for part in parts}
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
    # The output folder of a run may lie beside the submissions.
    outputs = [node for node in nodes if holds(node, "gradebook.sqlite")]
    problems += [f"{node.name} was not graded: it holds a gradebook." for node in outputs]
    nodes = [node for node in nodes if not isinstance(node, Escape) and node not in outputs]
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
