"""Which of a student's files answers an exercise."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from msgspec import Struct, field

from grader.course import Exercise
from grader.course.answers import task_modules
from grader.result import Status
from grader.submission.alignment import align
from grader.submission.document import Document, is_code_file, may_hold_code, read_documents
from grader.submission.files import Submission
from grader.submission.notebook import Unreadable
from grader.submission.packages import gathering, root_of

MOST_CANDIDATES = 4  # files that are graded when several hold work
MOST_FILES_READ = 60


class Choice(Struct):
    """Either the documents to grade, likeliest first, or the reason why there are none."""

    documents: list[Document] = []
    status: Status = Status.GRADED
    message: str = ""
    passed_over: list[str] = []  # what else might have been meant
    rivals: list[str] = field(
        default_factory=list
    )  # the paths that each hold an answer of their own


def is_named_for(path: str, exercise: str) -> bool:
    """`exercise3.py`, `Exercise 3 (1).ipynb` and `ada_exercise3-2.py`, but not `exercise31.py`."""
    pattern = r"[\W_]*0*".join(map(re.escape, re.findall(r"\d+|[^\W\d_]+", exercise)))
    return bool(re.search(rf"{pattern}(?!\d)", PurePosixPath(path).name, re.IGNORECASE))


def choose(submission: Submission, exercise: Exercise) -> Choice:
    """Work beats a damaged file, which beats a stub. A file's name counts after its content."""
    if submission.problem:
        return Choice(status=Status.UNREADABLE, message=submission.problem)
    modules = set(task_modules(exercise).values())
    if not modules:
        return _Chooser(submission.files, exercise).choose()
    root = root_of(submission, exercise)
    main = {p: data for p, data in submission.files.items() if is_named_for(p, exercise.name)}
    main = {path: data for path, data in main.items() if not path.endswith(tuple(modules))}
    if root is None:  # they wrote it all in files of their own
        return _Chooser(submission.files, exercise).choose()
    choice = _Chooser(main if exercise.stub.is_file() else {}, exercise).choose()
    documents: list[Document | None] = [*choice.documents] or [None]
    gathered = [gathering(document, root, exercise) for document in documents]
    return Choice(gathered, passed_over=choice.passed_over, rivals=choice.rivals)


class _Chooser:
    """Looks at the files named for the exercise, then at the rest, then at other exercises'."""

    def __init__(self, files: dict[str, bytes], exercise: Exercise) -> None:
        self.files, self.exercise, self.tasks = files, exercise, exercise.answer_names
        self.damaged: dict[str, str] = {}
        self._task = re.compile(("|".join(map(re.escape, self.tasks)) or "$^").encode())
        paths = sorted(
            filter(self._is_candidate, self.files), key=lambda p: (p.count("/"), len(p), p)
        )
        self.named = [path for path in paths if is_named_for(path, exercise.name)]
        # A handout's own machinery lies beside the answer in a cloned repository.
        machinery = {exercise.public_checks.name, exercise.probes.name, exercise.picture.name}
        rest = [p for p in paths if p not in self.named and PurePosixPath(p).name not in machinery]
        others = [other for other in exercise.course.names() if other != exercise.name]
        self.unnamed = [p for p in rest if not any(is_named_for(p, other) for other in others)]
        self.unnamed.sort(key=lambda path: not self._mentions_a_task(path))
        self.misnamed = [p for p in rest if p not in self.unnamed and self._mentions_a_task(p)]

    def _mentions_a_task(self, path: str) -> bool:
        return bool(self._task.search(self.files[path]))

    def _is_candidate(self, path: str) -> bool:
        """Markdown must hold a task in a cell. The statement is Markdown too, and is no answer."""
        if "/." in f"/{path}" or not may_hold_code(path):
            return False
        if is_code_file(path):
            return True
        is_statement = PurePosixPath(path).name.lower() == "readme.md"
        return not is_statement and b"```" in self.files[path] and self._mentions_a_task(path)

    def choose(self) -> Choice:
        idle: list[Document] = []
        importers: list[Document] = []  # they write no task themselves, but may get one elsewhere
        for group in (self.named, self.unnamed, self.misnamed):
            documents = list(self._read(group))
            worked = [document for document in documents if self._work_in(document)]
            if group is not self.misnamed:
                idle += [document for document in documents if is_code_file(document.path)]
                importers += [d for d in documents if d not in worked and self._may_import(d)]
            if worked:
                return self._among(worked, importers)
        for path, message in self.damaged.items():
            is_beaten = any(document.path in self.named for document in idle)
            if path in self.named or not is_beaten:
                return Choice(status=Status.UNREADABLE, message=message)
        if importers or idle:
            return Choice(importers[:MOST_CANDIDATES] or idle[:1])
        found = ", ".join([path for path in self.files if "/." not in f"/{path}"][:5])
        lack = f"No .py file or notebook for {self.exercise.name} among: {found}."
        return Choice(status=Status.MISSING, message=lack if found else "Nothing handed in.")

    def _work_in(self, document: Document) -> int:
        """How many answers it holds."""
        count = len(document.worked_on(self.tasks))
        if (assignment := self.exercise.assignment) and document.is_notebook:
            cells = assignment.cells
            pairs = zip(document.cells, align(cells, document.cells), strict=True)
            known = [(cell, cells[place]) for cell, place in pairs if place is not None]
            answers = [(cell, given) for cell, given in known if given.is_answer]
            edited = sum(cell.source.split() != given.given.split() for cell, given in answers)
            has_own_cells = len(known) < len(document.cells)
            return edited or count * has_own_cells if answers else count
        return count

    def _read(self, paths: list[str]) -> Iterator[Document]:
        for path in paths[:MOST_FILES_READ]:
            try:
                yield from read_documents(path, self.files[path])
            except Unreadable as cause:
                if path not in self.misnamed and not path.endswith("__init__.py"):
                    self.damaged[path] = f"{path} cannot be read: {cause}."

    def _may_import(self, document: Document) -> bool:
        is_likely = document.path in self.named or self._mentions_a_task(document.path)
        is_likely = is_likely or any(_uses(document, path) for path in self.unnamed)
        return is_likely and bool(document.may_supply(self.tasks))

    def _among(self, worked: list[Document], importers: list[Document]) -> Choice:
        """A file that another one imports is its helper, and so is graded only after it."""
        everyone = [*worked, *importers]
        helpers = {d.path for d in everyone if any(_uses(user, d.path) for user in everyone)}

        def rank(document: Document) -> tuple[bool, bool, int]:
            count = self._work_in(document)
            is_idle = not (count or any(_uses(document, other.path) for other in everyone))
            return is_idle, document.path in helpers and document.path not in self.named, -count

        chosen = sorted(everyone, key=rank)[:MOST_CANDIDATES]
        choice = Choice(chosen)
        answers = dict.fromkeys(d.path for d in sorted(worked, key=rank) if d.path not in helpers)
        choice.rivals = [path for path in answers if any(d.path == path for d in chosen)]
        choice.passed_over = [text for path, text in self.damaged.items() if path in self.named]
        choice.passed_over += [f"{p} was not graded." for p in answers if p not in choice.rivals]
        if worked[0].path in self.named:
            choice.passed_over += self._outranked(chosen)
        return choice

    def _outranked(self, chosen: list[Document]) -> Iterator[str]:
        for path in [*filter(self._mentions_a_task, self.unnamed)][:MOST_CANDIDATES]:
            with suppress(Unreadable):
                is_helper = any(_uses(document, path) for document in chosen)
                if not is_helper and read_documents(path, self.files[path])[0].worked_on(
                    self.tasks
                ):
                    name = self.exercise.name
                    yield f"{path} holds work too, but is not named for {name}: not graded."


def _uses(document: Document, path: str) -> bool:
    """Whether it imports or runs that file, or a package that holds it."""
    file = PurePosixPath(path)
    folders = set(file.parent.parts) - set(PurePosixPath(document.path).parent.parts)
    names = "|".join(map(re.escape, {file.stem, *folders}))
    loading = rf"(?m)^[^#\n]*(\bimport|\bfrom|run|exec)[^#\n]*\b({names})\b"
    unnamed = r"""%run .*[{$]|exec\(open|import_module\([^'"]"""  # it may load any of them
    return path != document.path and document.mentions(f"{loading}|{unnamed}")
