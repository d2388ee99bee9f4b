"""One student in a download, with every attempt that the student made."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from posixpath import basename

from grader.course import Exercise
from grader.platforms.identity import Identity
from grader.submission.document import is_code_file
from grader.submission.files import Submission
from grader.submission.reading.gather import gather, holds_work
from grader.submission.reading.tree import Node


@dataclass
class Attempt:
    label: str  # when it was made, as the student is told
    received: datetime | None
    nodes: list[Node] = field(default_factory=list)


@dataclass
class Entry:
    """Holds no file's content, so that a class of any size fits in memory."""

    identity: Identity
    attempts: list[Attempt]  # the latest first

    @property
    def student(self) -> str:
        return self.identity.student

    def load(self, exercise: Exercise) -> Submission:
        """The latest attempt that holds work on this exercise. Attempts are never mixed."""
        if len(self.attempts) == 1:
            return self._load(0, exercise)
        indices = range(len(self.attempts))
        working = (i for i in indices if holds_work(self._load(i, exercise), exercise))
        index = next(working, 0)
        submission = self._load(index, exercise)
        count, label = len(self.attempts), self.attempts[index].label
        if index:
            remark = (
                f"Of {count} attempts, that of {label} was graded: "
                f"no later one holds readable work on {exercise.name}."
            )
            submission.ambiguities.append(remark)
        else:
            remark = f"Of {count} attempts, the latest was graded: {label}."
        submission.notes.insert(0, remark)
        self._compare_with_earlier(submission, index, exercise)
        return submission

    def _load(self, index: int, exercise: Exercise) -> Submission:
        submission = gather(self.student, self.attempts[index].nodes, exercise)
        submission.received = self.attempts[index].received
        return submission

    def _compare_with_earlier(self, chosen: Submission, index: int, exercise: Exercise) -> None:
        contents = sorted(filter(None, chosen.files.values()))
        imported = {
            f"{module.decode()}.py"
            for path in filter(is_code_file, chosen.files)
            for module in re.findall(rb"(?:import|from) (\w+)", chosen.files[path])
        }
        lacking = imported - set(map(basename, chosen.files))
        for earlier in range(index + 1, len(self.attempts)):
            submission = self._load(earlier, exercise)
            label = self.attempts[earlier].label
            if contents and contents == sorted(filter(None, submission.files.values())):
                # Sending the same files again must not make them late.
                chosen.received = submission.received or chosen.received
                chosen.notes.append(f"The same files were already handed in on {label}.")
            for name in sorted(lacking.intersection(map(basename, submission.files))):
                lacking.remove(name)
                chosen.ambiguities.append(
                    f"The graded attempt imports {name}, which is only in that of {label}."
                )
