"""The students' pages, packed for Moodle's "Upload multiple feedback files in a zip"."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from grader.platforms.downloads.moodle import feedback_folder
from grader.platforms.exports.upload import ExerciseMarks


def feedback_pages(exercises: Sequence[ExerciseMarks]) -> dict[str, Path]:
    """By their names in the zip. Only a mark that is certain has its page there."""
    return {
        f"{folder}/{exercise.name}-feedback.html": mark.feedback
        for exercise in exercises
        for mark in exercise.marks
        if mark.score is not None and not mark.in_team
        if (folder := feedback_folder(mark.identity.folder))
    }


def write_feedback_zip(pages: dict[str, Path], path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, page in pages.items():
            archive.write(page, name)
