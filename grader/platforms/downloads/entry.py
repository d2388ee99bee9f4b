"""One student in a download, with every attempt that it holds of theirs."""

from dataclasses import dataclass, field
from datetime import datetime

from grader.course import Exercise
from grader.platforms.identity import Identity
from grader.submission.files import Submission
from grader.submission.reading.gather import gather
from grader.submission.reading.repository import commit_of
from grader.submission.reading.tree import Folder, Node, holds


@dataclass
class ListedAttempt:
    label: str  # when it was made, in the platform's words if they cannot be read
    received: datetime | None
    folder: str  # its name in the download
    serial: int = 0
    nodes: list[Node] = field(default_factory=list)

    def commits(self) -> list[str]:
        """What a cloned repository has checked out."""
        return [commit_of(n) for n in self.nodes if isinstance(n, Folder) and holds(n, ".git")]


@dataclass
class Entry:
    """Holds no file's content, so that a class of any size fits in memory."""

    identity: Identity
    attempts: list[ListedAttempt]  # the latest first

    @property
    def student(self) -> str:
        return self.identity.student

    def load(self, exercise: Exercise, attempt: ListedAttempt | None = None) -> Submission:
        """The files of one attempt, by default the latest, that concern this exercise."""
        return gather(self.student, (attempt or self.attempts[0]).nodes, exercise)
