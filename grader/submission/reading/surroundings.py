"""Finds the helper modules and data around a file that was named by itself.

Its folder may be a home folder, or hold a whole class, so only what its code names comes with it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.course import Exercise
from grader.submission.choice import is_named_for
from grader.submission.document import is_code_file, may_hold_code
from grader.submission.files import Submission
from grader.submission.reading.limits import MOST_DATA_BYTES, MOST_FILES

MOST_LEVELS_UP = 2
MOST_LISTED = 20_000  # names, in all the folders that are looked at
_GOES_UP = re.compile(r"""(?<!\.)\.\.(?!\.)|\.parents?\b|\bdirname\b|\bpardir\b""")


def with_surroundings(submission: Submission, folder: Path, exercise: Exercise) -> Submission:
    folder = folder.resolve()
    search = _Search(submission, folder, exercise)
    search.run()
    top = next(
        p for p in (folder, *folder.parents) if all(f.is_relative_to(p) for f in search.found)
    )
    submission.surroundings = {p.relative_to(top).as_posix(): c for p, c in search.found.items()}
    submission.folder = "".join(f"{part}/" for part in folder.relative_to(top).parts)
    return submission


class _Search:
    def __init__(self, submission: Submission, folder: Path, exercise: Exercise) -> None:
        self.found: dict[Path, bytes] = {}
        self._folder, self._exercise = folder, exercise
        self._seen = {folder, *folder.parents, *(folder / name for name in submission.files)}
        self._unread = [data for name, data in submission.files.items() if _is_text(name)]
        self._room, self._listed = MOST_DATA_BYTES, 0
        # A file with a student's name, not the exercise's, may lie among the whole class's files.
        self._has_own_folder = any(Path(name).stem == exercise.name for name in submission.files)
        self._defines_task = re.compile(rf"(def|class)\s+({'|'.join(exercise.tasks)})\b".encode())

    def run(self) -> None:
        while self._unread:
            text = self._unread.pop().decode(errors="replace")
            goes_up = self._has_own_folder and _GOES_UP.search(text)
            words = set(re.findall(r"\w+", text.replace("\\n", " ")))
            for place in [self._folder, *self._folder.parents][
                : 1 + MOST_LEVELS_UP * bool(goes_up)
            ]:
                for path in self._children(place):
                    if set(re.findall(r"\w+", path.stem)) <= words and self._may_take(path):
                        self._take(path)

    def _children(self, folder: Path) -> Iterator[Path]:
        with suppress(OSError):
            for path in sorted(folder.iterdir()):
                self._listed += 1
                is_litter = path.name.startswith((".", "__pycache__")) or path.is_symlink()
                if not (is_litter or path in self._seen or self._listed > MOST_LISTED):
                    yield path

    def _may_take(self, path: Path) -> bool:
        """Never a course's answers, and never what looks like somebody else's work."""
        if not path.is_dir():
            return path.parent == self._folder or not is_named_for(path.name, self._exercise.name)
        names = [child.name for child in self._children(path)]
        is_course = {"exercises", "pyvenv.cfg", "gradebook.sqlite", "seed.txt"} & set(names)
        is_answer = any(is_named_for(n, self._exercise.name) and is_code_file(n) for n in names)
        is_private = path.name in ("solutions", "exercises", "grader", "templates", "feedback")
        return not (is_course or is_answer or is_private or self._exercise.name in names)

    def _take(self, path: Path) -> None:
        self._seen.add(path)
        if path.is_dir():
            for child in filter(self._may_take, self._children(path)):
                self._take(child)
        elif not path.resolve().is_relative_to(self._exercise.course.root / "solutions"):
            with suppress(OSError):
                self._read(path)

    def _read(self, path: Path) -> None:
        if path.is_file() and path.stat().st_size <= self._room and len(self.found) < MOST_FILES:
            content = path.read_bytes()
            is_helper = path.suffix == ".py" and not self._defines_task.search(content)
            if self._has_own_folder or is_helper:
                self._room -= len(content)
                self.found[path] = content
                self._unread += [content] * _is_text(path.name)


def _is_text(name: str) -> bool:
    return may_hold_code(name) and Path(name).name not in (
        "README.md",
        "test_public.py",
        "probes.py",
    )
