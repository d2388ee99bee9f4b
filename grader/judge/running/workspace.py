"""The files that a submission finds around it: all of its own, and the exercise's data."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from grader.course import Exercise
from grader.course.answers import reference_files
from grader.course.data import LargeData, Place
from grader.errors import CourseError
from grader.sandbox.control.lending import Loan
from grader.sandbox.protocol.messages import Begin, Raised
from grader.submission.choice import choose
from grader.submission.document import Document
from grader.submission.files import Submission
from grader.submission.program import Program, Repair
from grader.submission.reading.course_copies import PLACES, places_in

MOST_ERRORS = 1000
_PLOTS = {"plot", "hist", "boxplot", "plotting"}  # for these, pandas imports matplotlib
_IMPORT = re.compile(rb"^[ \t]*(?:from|import) ([\w.]+)", re.MULTILINE)
# A hook of the student's own, or a module that may change after `%autoreload` has seen it.
_ACTS_BETWEEN_CELLS = r"\.events\b|%%(writefile|file|bash|sh)|\.write|!.*(>|cp |mv |sed )"


def needs_a_running_loop(document: Document) -> bool:
    """A kernel's cells run in one. Since `asyncio.run` fails there, only the full run has it."""
    return document.is_notebook and document.mentions(r"create_task|get_running_loop")


@dataclass
class Workspace:
    exercise: Exercise
    program: Program
    submission: Submission
    data: dict[str, bytes]  # by path from the graded file's folder
    large: LargeData = field(default_factory=LargeData)

    def __post_init__(self) -> None:
        self.path = self.submission.folder + self.program.document.path
        self.is_nested = "/" in self.path
        repairs = self.program.mode.repairs
        self.home = "" if Repair.TOP_FOLDER in repairs else posixpath.dirname(self.path)
        own = self.submission.everything()
        places = self._places(own.pop(self.submission.folder + PLACES, b""))
        given = {posixpath.join(self.home, name): data for name, data in self.data.items()}
        # The course's files of which the submission has another version.
        self.outdated = [name for name, data in given.items() if own.get(name, data) != data]
        for path in list(own) if self.large else ():
            if (name := Place(self.home).name_of(path)) and name in self.large.sizes:
                is_same = self.large.equals(name, own[path])
                self.outdated += [] if is_same else [path]
                if is_same or Repair.COURSE_FILES in repairs:
                    del own[path]
        self.files = own | given if Repair.COURSE_FILES in repairs else given | own
        self.loan = Loan(self.large, places, Repair.OWN_DATA in repairs)
        self.errors: list[Raised] = []  # the first that the program raised

    def _places(self, description: bytes) -> list[Place]:
        """Wherever the submission had a copy of the large data, and beside the graded file."""
        usual, own = Place(self.home), places_in(description, self.submission.folder, self.large)
        return [*(place for place in own if usual.name_of(place.path) != place.name), usual]

    def of_reference(self, watches_calls: bool) -> "Workspace":
        submission = Submission(student="", files=reference_files(self.exercise))
        choice = choose(submission, self.exercise)
        if not choice.documents:
            raise CourseError(f"{self.exercise.reference}: {choice.message}")
        program = Program(choice.documents[0], watches_calls=watches_calls)
        return replace(self, program=program, submission=submission)

    def note_errors(self, errors: list[Raised]) -> None:
        self.errors += errors[: MOST_ERRORS - len(self.errors)]

    def begin(self) -> Begin:
        document, mode, name = self.program.document, self.program.mode, self.exercise.name
        beside = posixpath.join(posixpath.dirname(self.path), name)
        rivals = [path for path in self.files if path.endswith(".py") and path != self.path]
        is_taken = any(path.startswith((f"{beside}.py", f"{beside}/")) for path in rivals)
        module = "submission" if is_taken else name
        return Begin(
            module="__main__" if mode.in_full or document.is_notebook else module,
            file=self.path,
            working_folder=self.home,
            tasks=list(self.exercise.tasks),
            sources={file: cell.source for file, cell in self.program.cells.items()},
            is_notebook=document.is_notebook,
            calls_ipython=document.calls_ipython,
            has_cell_events=document.calls_ipython and document.mentions(_ACTS_BETWEEN_CELLS),
            has_running_loop=mode.in_full and needs_a_running_loop(document),
            names_ipykernel=document.mentions(r"""['"]ipykernel"""),
            helpers_raise=mode.helpers_raise,
            libraries_first=Repair.LIBRARIES in mode.repairs,
        )

    def helpers(self) -> list[str]:
        """The paths of the modules that the program's imports may reach, here or in a package."""
        parts = {part for name in self.program.imports() for part in name.split(".")}
        modules = [path for path in self.files if path.endswith(".py") and path != self.path]
        found: list[str] = []
        while new := [p for p in modules if p not in found and parts & set(p[:-3].split("/"))]:
            found += new
            names = (name for path in new for name in _IMPORT.findall(self.files[path]))
            parts |= {part for name in names for part in name.decode().split(".")}
        return found

    def imports(self, left_out: Collection[int]) -> set[str]:
        """With those of its helper modules, so that no time limit has to cover a slow import."""
        found = (name for path in self.helpers() for name in _IMPORT.findall(self.files[path]))
        names = self.program.imports(left_out) | {name.decode() for name in found}
        kept = (each for n, each in enumerate(self.program.instructions) if n not in left_out)
        attributes = (getattr(part, "attr", "") for each in kept for part in each.parts)
        if "pandas" in names and not _PLOTS.isdisjoint(attributes):
            names |= {"pandas.plotting", "matplotlib.pyplot"}
        return names
