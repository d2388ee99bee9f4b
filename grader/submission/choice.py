"""Which of a student's files answers an exercise."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.course import Exercise
from grader.result import Status
from grader.submission.document import Document, is_code_file, read_document
from grader.submission.files import Submission
from grader.submission.notebook import Unreadable

MOST_CANDIDATES = 4  # files that are graded when several hold work
MOST_FILES_READ = 60


@dataclass
class Choice:
    """Either the documents to grade, likeliest first, or the reason why there are none."""

    documents: list[Document] = field(default_factory=list)
    status: Status = Status.GRADED
    message: str = ""
    passed_over: list[str] = field(default_factory=list)  # what else might have been meant


def is_named_for(path: str, exercise: str) -> bool:
    """`exercise3.py`, `Exercise 3 (1).ipynb` and `ada_exercise3-2.py`, but not `exercise31.py`."""
    pattern = r"[\W_]*0*".join(map(re.escape, re.findall(r"\d+|[^\W\d_]+", exercise)))
    return bool(re.search(rf"{pattern}(?!\d)", PurePosixPath(path).name, re.IGNORECASE))


def choose(submission: Submission, exercise: Exercise) -> Choice:
    """Work beats a damaged file, which beats a stub. A file's name counts after its content."""
    if submission.problem:
        return Choice(status=Status.UNREADABLE, message=submission.problem)
    name, tasks = exercise.name, exercise.tasks
    others = [other for other in exercise.course.names() if other != name]
    paths = sorted(filter(is_code_file, submission.files), key=lambda p: (p.count("/"), len(p), p))
    named = [path for path in paths if is_named_for(path, name)]
    # A handout's own machinery lies beside the answer in a cloned repository.
    machinery = {exercise.public_checks.name, exercise.probes.name, exercise.picture.name}
    rest = [p for p in paths if p not in named and PurePosixPath(p).name not in machinery]
    own = [path for path in rest if not any(is_named_for(path, other) for other in others)]

    damaged: dict[str, str] = {}
    idle: list[Document] = []
    mentions = re.compile("|".join(map(re.escape, tasks)).encode())
    # A file named for another exercise counts only if it does this one's tasks.
    misnamed = [p for p in rest if p not in own and mentions.search(submission.files[p])]
    own.sort(key=lambda path: not mentions.search(submission.files[path]))
    for group in (named, own, misnamed):
        documents = []
        for path in group[:MOST_FILES_READ]:
            try:
                documents.append(read_document(path, submission.files[path]))
            except Unreadable as cause:
                if group is not misnamed and not path.endswith("__init__.py"):
                    damaged[path] = f"{path} cannot be read: {cause}."
        worked = [d for d in documents if d.worked_on(tasks) or _imports_work(d, paths, exercise)]
        worked.sort(key=lambda document: -len(document.worked_on(tasks)))
        if worked:
            passed_over = [message for path, message in damaged.items() if path in named]
            passed_over += [f"{d.path} was not graded." for d in worked[MOST_CANDIDATES:]]
            if group is named:
                rivals = [path for path in own if mentions.search(submission.files[path])]
                passed_over += _outranked(submission, rivals, worked, exercise)
            return Choice(worked[:MOST_CANDIDATES], passed_over=passed_over)
        if group is not misnamed:
            idle += documents
    for path, message in damaged.items():
        if path in named or not any(document.path in named for document in idle):
            return Choice(status=Status.UNREADABLE, message=message)
    if idle:
        return Choice(idle[:1])
    found = ", ".join(list(submission.files)[:5])
    lack = f"No .py file or notebook for {name} among: {found}." if found else "Nothing handed in."
    return Choice(status=Status.MISSING, message=lack)


def _outranked(
    submission: Submission, paths: list[str], chosen: list[Document], exercise: Exercise
) -> Iterator[str]:
    """A remark on each of these that holds work too, and is no helper module of the chosen."""
    for path in paths[:MOST_CANDIDATES]:
        stem = PurePosixPath(path).stem
        if any(stem in name.split(".") for document in chosen for name in document.imports):
            continue
        with suppress(Unreadable):
            if read_document(path, submission.files[path]).worked_on(exercise.tasks):
                yield f"{path} holds work too, but is not named for {exercise.name}: not graded."


def _imports_work(document: Document, paths: list[str], exercise: Exercise) -> bool:
    """The exercise's own file may take its tasks from a helper module and define none itself."""
    imported = {name.rpartition(".")[2] for name in document.imports}
    return (
        is_named_for(document.path, exercise.name)
        and any(PurePosixPath(path).stem in imported for path in paths)
        and not any(task in document.definitions for task in exercise.tasks)
    )


def files_beside(submission: Submission, document: Document) -> dict[str, bytes]:
    """The student's helper modules and data: all that lies in or below the document's folder."""
    folder = document.path[: len(document.path) - len(document.name)]
    return {
        path[len(folder) :]: content
        for path, content in submission.files.items()
        if path.startswith(folder)
    }
