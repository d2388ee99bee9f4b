"""The few files of a course that reports need. The gradebook keeps them, so it stands alone."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from grader.course import Course, Exercise
from grader.errors import UsageError

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


def snapshot_of(exercise: Exercise) -> dict[str, bytes]:
    course = exercise.course
    paths = [course.settings_file, exercise.settings_file, exercise.statement, exercise.stub]
    paths += [exercise.notebook, exercise.reference]
    if exercise.statement.is_file():
        statement = unquote(exercise.statement.read_text("utf-8", errors="replace"))
        shown = (path for name, path in exercise.data_files().items() if name in statement)
        paths += [path for path in shown if path.suffix.lower() in _PICTURES]
    return {p.relative_to(course.root).as_posix(): p.read_bytes() for p in paths if p.is_file()}


def unpack_course(files: Mapping[str, bytes], folder: Path) -> Course:
    for name, content in files.items():
        path = inside(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return Course(folder)


def inside(folder: Path, name: str) -> Path:
    """A gradebook may have come from somebody else, so its paths are not taken on trust."""
    relative = Path(name)
    if relative.anchor or ".." in relative.parts:
        raise UsageError(f"{name!r} would lie outside {folder}.")
    return folder / relative
