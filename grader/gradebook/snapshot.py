"""The few files of a course that reports need. The gradebook keeps them, so it stands alone."""

from urllib.parse import unquote

from grader.course import Exercise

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
