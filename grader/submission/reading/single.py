"""One submission, from the path that was given or from where the student works."""

import re
from pathlib import Path

from grader.course import Exercise
from grader.errors import UsageError
from grader.locations import BUNDLED
from grader.submission.choice import is_named_for
from grader.submission.document import is_code_file
from grader.submission.files import Submission
from grader.submission.reading.gather import gather
from grader.submission.reading.limits import MOST_CODE_BYTES, MOST_DATA_BYTES
from grader.submission.reading.tree import is_archive, on_disk, stem, text_name


def own_folder(exercise: Exercise) -> Path:
    """The exercise's folder or, with the bundled course, the working folder if it has the file."""
    here = Path.cwd()
    borrowed = exercise.course.root == BUNDLED and not here.is_relative_to(BUNDLED)
    names = (path.name for path in here.iterdir()) if borrowed else ()
    found = any(is_code_file(name) and is_named_for(name, exercise.name) for name in names)
    return here if found else exercise.public


def read_own_work(exercise: Exercise) -> Submission:
    folder = own_folder(exercise)
    if folder == exercise.public:
        return read_submission(folder, exercise, "you")
    files: dict[str, bytes] = {}
    for path in sorted(folder.iterdir()):
        if is_code_file(path.name) and is_named_for(path.name, exercise.name):
            files |= _file_and_helpers(path, exercise)
    return Submission(student="you", files=files)


def read_submission(path: Path, exercise: Exercise, student: str = "") -> Submission:
    """A file, a notebook, a folder or an archive."""
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    node = on_disk(path)
    student = student or stem(node)
    if path.is_dir() or is_archive(node) or path.stat().st_size > MOST_CODE_BYTES:
        return gather(student, [node], exercise)
    return Submission(student=student, files=_file_and_helpers(path, exercise))


def _file_and_helpers(path: Path, exercise: Exercise) -> dict[str, bytes]:
    """A lone file may lie among other students' files, so only what it names comes with it."""
    name = text_name(path.name if is_code_file(path.name) else f"{path.name}.py")
    with path.open("rb") as stream:  # a pipe or a device has no size to check beforehand
        files = {name: stream.read(MOST_CODE_BYTES)}
    room = MOST_DATA_BYTES
    in_own_folder = path.stem == exercise.name
    defines_task = re.compile(rf"(def|class)\s+({'|'.join(exercise.tasks)})\b".encode())
    pending = [files[name]]
    while pending:
        text = pending.pop().decode(errors="replace")
        modules = re.findall(r"\b(?:import|from|%run)\s+([\w.]+)", text)
        wanted = {f"{module.removesuffix('.py').replace('.', '/')}.py" for module in modules}
        if in_own_folder:
            wanted |= set(re.findall(r"""['"](?:\./)?(\w[\w/ -]{0,99}\.\w{1,7})\\?['"]""", text))
        for relative in sorted(wanted - files.keys()):
            beside = path.parent.resolve() / relative.lstrip("/")
            within = len(relative) < 200 and beside.is_file() and beside.resolve() == beside
            if within and beside.stat().st_size <= room:
                content = beside.read_bytes()
                room -= len(content)
                if in_own_folder or not defines_task.search(content):
                    files[relative] = content
                    pending += [content] if relative.endswith(".py") else []
    return files
