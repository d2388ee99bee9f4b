"""Writes each platform's set-up files, with a copy of this grader so that marks stay the same."""

import shlex
import zipfile
from collections.abc import Sequence
from pathlib import Path

from grader.authoring.files import Contents, exercise_files, staff_project, under
from grader.authoring.release.folder import Changes, ReleaseFolder
from grader.authoring.release.handout import Tried, public_project
from grader.authoring.release.packing import packed_size, write_zip
from grader.course import Course, Exercise
from grader.course.answers import reference_files
from grader.errors import CourseError, UsageError
from grader.files import size_of
from grader.judge.grader import Grader
from grader.locations import TEMPLATES
from grader.reports.templating import render
from grader.submission.files import Submission

CLASSROOM50_MOST_BYTES = 10 * 2**20 - 2**16  # its own tar may come out a little larger than ours
STAFF_WORKFLOW = "workflows/regrade.yml"


def write_classroom50(
    course: Course, exercises: Sequence[Exercise], destination: Path, tried: Tried | None = None
) -> None:
    """Writes the Classroom 50 bundle. Anyone can download it, so it has only public files."""
    folder = ReleaseFolder(destination, course)
    files = under("course", public_project(course, exercises, {}, tried))
    files["autograder.py"] = (TEMPLATES / "ci" / "classroom50.py").read_bytes()
    if (size := packed_size(files)) > CLASSROOM50_MOST_BYTES:
        largest = max(files, key=lambda name: size_of(files[name])).removeprefix("course/")
        raise UsageError(
            f"The bundle would take {size / 2**20:.1f} MiB, and Classroom 50 takes less than 10. "
            f"Its largest file is {largest}. Nothing was written."
        )
    folder.write(files)


def write_gradescope(
    course: Course, exercises: Sequence[Exercise], destination: Path, hidden_visibility: str
) -> None:
    """Writes the Gradescope zip. It holds the answers and the seed, so it is for staff only."""
    _refuse_unsafe_destination(course, destination)
    _require_full_marks(course, exercises)
    shared = [path for path in (course.settings_file, course.seed_file) if path.is_file()]
    taught: Contents = {path.relative_to(course.root).as_posix(): path for path in shared}
    for exercise in exercises:
        taught |= exercise_files(exercise)
    run = render("ci/run_autograder.j2", visibility=shlex.quote(hidden_visibility))
    scripts = {"setup.sh": render("ci/setup.sh").encode(), "run_autograder": run.encode()}
    files = scripts | under("course", taught) | under("fairmark", staff_project(exercises))
    write_zip(destination, files, programs=scripts)


def write_staff_workflow(course: Course) -> Changes:
    """Writes the class-grading workflow and a copy of the grader to the course's `.github/`."""
    if not (course.root / "solutions").is_dir():
        raise UsageError(f"{course.root} has no solutions/. Run this in the staff's own course.")
    if course.is_borrowed:
        raise UsageError("There is no course here. Start one with `grade init DIR`.")
    files = under("fairmark", staff_project(course.exercises()))
    files[STAFF_WORKFLOW] = (TEMPLATES / "ci" / "regrade.yml").read_bytes()
    return ReleaseFolder(course.root / ".github", course).write(files, [STAFF_WORKFLOW])


def _refuse_unsafe_destination(course: Course, destination: Path) -> None:
    for folder in destination.resolve().parents:
        if folder == course.root / "exercises" or ReleaseFolder.is_one(folder):
            raise UsageError(f"The zip holds the answers, and students can read {folder}.")
    if destination.exists() and not zipfile.is_zipfile(destination):
        raise UsageError(f"{destination} exists and is not a zip. Choose another name.")


def _require_full_marks(course: Course, exercises: Sequence[Exercise]) -> None:
    with Grader(course) as grader:
        for exercise in exercises:
            grader.judge(exercise.name)  # raises for a broken exercise, naming the file
            files = reference_files(exercise)
            record = grader.grade(exercise.name, Submission(student="reference", files=files))
            unsolved = exercise.assignment.unsolved if exercise.assignment else not exercise.tasks
            if not (record.result.full_marks or unsolved):
                raise CourseError(
                    f"{exercise.reference} does not get full marks. "
                    f"`grade verify {exercise.name}` says why."
                )
