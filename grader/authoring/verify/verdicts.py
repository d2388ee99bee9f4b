"""Verifies exercises on all cores, and not again while nothing that they rest on has changed."""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec
from joblib import Parallel, cpu_count, delayed

from grader.authoring.release.handout import Tried, searched_files
from grader.authoring.verify.parts import LEAST, PARTS, Extent
from grader.authoring.verify.verification import Verdict
from grader.course import Course, Exercise
from grader.course.data_folder import remove_data_folders
from grader.digest import digest, source_digest
from grader.errors import CourseError
from grader.files import file_digest, files_in, write_whole
from grader.judge.grader import Grader
from grader.locations import cache_folder
from grader.sandbox.control.libraries import import_path


def verdicts(
    exercises: Sequence[Exercise], extent: Extent, again: bool = False, or_further: bool = False
) -> Iterator[Verdict]:
    """In the exercises' order, each as soon as it is known."""
    keys = [_key(exercise) for exercise in exercises]
    suits = extent.is_within if or_further else extent.__eq__
    known = [
        None if again else _recalled(exercise, key, suits)
        for exercise, key in zip(exercises, keys, strict=True)
    ]
    due = [exercise for exercise, verdict in zip(exercises, known, strict=True) if not verdict]
    parts = range(len(PARTS))
    jobs = [delayed(_verify)(e.course.root, e.name, extent, part) for e in due for part in parts]
    found = Parallel(max(1, min(len(jobs), cpu_count())), return_as="generator", batch_size=1)(jobs)
    for exercise, key, verdict in zip(exercises, keys, known, strict=True):
        if verdict is None:
            verdict = sum(islice(found, len(PARTS)), Verdict())
            # An author who went on editing meanwhile has not had the new files verified.
            if not verdict.problems and key == _key(exercise):
                _remember(exercise, key, extent, verdict)
        yield verdict
    next(found, None)  # joblib warns of a generator that is dropped before its end


def tried_before(exercises: Sequence[Exercise], least: Extent = LEAST) -> Tried:
    """Of those that have passed at least this much of a verification, and not changed since."""
    found = {each.name: _recalled(each, _key(each), least.is_within) for each in exercises}
    return {name: verdict.recording for name, verdict in found.items() if verdict}


def require_verified(exercises: Sequence[Exercise], with_kernel: bool) -> Tried:
    """Raises `CourseError` for the first that `grade verify` would not pass."""
    tried = {}
    found = list(verdicts(exercises, Extent(with_kernel=with_kernel), or_further=True))
    for exercise, verdict in zip(exercises, found, strict=True):
        if verdict.problems:
            listing = "".join(f"\n  {problem}" for problem in verdict.problems)
            raise CourseError(f"Nothing was written. {exercise.name} does not verify:{listing}")
        tried[exercise.name] = verdict.recording
    return tried


def _verify(root: Path, name: str, extent: Extent, part: int) -> Verdict:
    gc.set_threshold(100_000)  # with the libraries loaded, a full collection takes long
    try:
        with Grader(course := Course(root)) as grader:
            return PARTS[part](grader, course.exercise(name), extent)
    except CourseError as error:
        return Verdict(problems=[str(error)])
    finally:
        remove_data_folders()


def _key(exercise: Exercise) -> str:
    course = exercise.course
    shared = filter(Path.is_file, (course.settings_file, course.seed_file, course.common_mistakes))
    own = (files_in(folder, follow_links=True) for folder in (exercise.public, exercise.private))
    paths = [*shared, *(path for files in own for path in files.values())]
    contents = {str(path): file_digest(path) for path in paths}
    libraries = [sorted(os.listdir(folder)) for folder in filter(os.path.isdir, import_path())]
    installed = [[name for name in names if name.endswith("-info")] for names in libraries]
    return digest(source_digest(), installed, course.names(), contents)


def _file_of(exercise: Exercise) -> Path:
    return cache_folder() / "verified" / digest(str(exercise.private))


def _remember(exercise: Exercise, key: str, extent: Extent, verdict: Verdict) -> None:
    with suppress(OSError):  # a warning may quote a hidden input, so the folder is private
        _file_of(exercise).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(_file_of(exercise), msgspec.msgpack.encode((key, extent, verdict)))


def _recalled(exercise: Exercise, key: str, suits: Callable[[Extent], bool]) -> Verdict | None:
    with suppress(OSError, msgspec.MsgspecError, CourseError):
        content = _file_of(exercise).read_bytes()
        stored, extent, verdict = msgspec.msgpack.decode(content, type=tuple[str, Extent, Verdict])
        if stored == key and suits(extent):
            searched_files(exercise, verdict.recording)  # another exercise may have new secrets
            verdict.proved.append("nothing has changed since this was shown")
            return verdict
    return None
