"""Digests of all that a mark depends on. While they stay the same, the mark is reused."""

import hashlib
import platform
from importlib import metadata
from pathlib import Path

from grader.course import Exercise
from grader.digest import digest, source_digest
from grader.files import walk
from grader.version import __version__

SAME_VERSIONS = "Install the same Fairmark and libraries on the scheduler and every worker."
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas", "matplotlib")


def grader_identity() -> dict[str, str]:
    """What two installations must share to give the same marks."""
    python = ".".join(platform.python_version_tuple()[:2])
    ours = {"fairmark": f"{__version__} ({source_digest()[:12]})", "python": python}
    return ours | {name: _version(name) for name in _LIBRARIES}


def mismatch(ours: dict[str, str], theirs: dict[str, str], who: str) -> str:
    differences = [
        f"{name} {theirs.get(name)} where the run has {version}"
        for name, version in ours.items()
        if theirs.get(name) != version
    ]
    return f"{who} has {', and '.join(differences)}. {SAME_VERSIONS}" if differences else ""


def _version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return "absent"


def course_files(exercise: Exercise) -> dict[str, Path]:
    """All that grading this exercise reads, by its path in the course."""
    course = exercise.course
    paths = [course.settings_file, course.seed_file]
    paths += [*walk(exercise.public, follow_links=True), *walk(exercise.private, follow_links=True)]
    return {path.relative_to(course.root).as_posix(): path for path in paths if path.is_file()}


def basis_of(exercise: Exercise, grader: dict[str, str], must_confine: bool) -> str:
    contents = {}
    for name, path in course_files(exercise).items():
        if not path.is_relative_to(exercise.alternatives):
            with path.open("rb") as file:
                contents[name] = hashlib.file_digest(file, "sha256").hexdigest()
    # The other exercises' names bear on which of a student's files is chosen.
    return digest(exercise.name, exercise.course.names(), contents, grader, must_confine)
