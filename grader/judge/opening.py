"""Puts one of a submission's files into the sandbox, as its kind of exercise needs."""

from collections.abc import Collection
from contextlib import closing
from typing import TYPE_CHECKING

from grader.course import Exercise
from grader.course.modules import data_folder_of
from grader.judge.answers.starter import digest_of_module, digest_of_statement
from grader.judge.running.confined import ConfinedSession
from grader.judge.running.workspace import Workspace
from grader.sandbox.control.launcher import Launcher
from grader.submission.document import Document
from grader.submission.files import Submission
from grader.submission.packages import GATHERING, modules_in
from grader.submission.places import find_places
from grader.submission.program import Mode, Program
from grader.submission.written import answers_in

if TYPE_CHECKING:
    from grader.judge.cells.check import CellCheck

MOST_MODULES, MOST_MODULE_BYTES = 60, 200_000  # of a student's other files that are shown


class Opener:
    def __init__(
        self, exercise: Exercise, tests: "list[CellCheck]", starter: Collection[str]
    ) -> None:
        self._exercise, self._tests, self._starter = exercise, tests, starter
        self._data = data_folder_of(exercise).data

    def open(
        self,
        document: Document,
        launcher: Launcher,
        submission: Submission,
        mode: Mode,
        must_confine: bool,
    ) -> closing[ConfinedSession]:
        exercise = self._exercise
        places = find_places(document, exercise.assignment) if exercise.assignment else None
        document = places.document if places else document
        program = Program(document, mode, watches_calls=launcher.watches_calls)
        workspace = Workspace(exercise, program, submission, self._data.small, self._data.large)
        # Where the course has its solutions, the starter on disk may be this very work.
        starter = () if submission.is_in_place and exercise.has_solutions else self._starter
        program.modules = modules_in(submission.everything(), self._edited(workspace, starter))
        if places:
            from grader.judge.cells.session import NotebookSession

            session: ConfinedSession
            session = NotebookSession(launcher, workspace, must_confine, self._tests, places)
            session.is_untouched = places.untouched.__contains__
        else:
            session = ConfinedSession(launcher, workspace, must_confine)
            session.is_untouched = lambda task: self._is_untouched(task, program, starter)
        answers = answers_in(exercise, document.cells).values()
        session.answer_cells = {cell.number for cells in answers for cell in cells}
        return closing(session)

    def _edited(self, workspace: Workspace, starter: Collection[str]) -> list[str]:
        """The modules that the program can reach, and that the course did not give as they are."""
        own = workspace.submission.everything()
        paths = (
            path for path in workspace.helpers() if len(own.get(path, b"")) < MOST_MODULE_BYTES
        )
        edited = [p for p in paths if p in own and digest_of_module(own[p]) not in starter]
        return sorted(path for path in edited if own[path].strip())[:MOST_MODULES]

    def _is_untouched(self, task: str, program: Program, starter: Collection[str]) -> bool:
        """Whether it is defined as in the starter, and no other code could have completed it."""
        documents = [program.document, *program.modules.values()]
        statements = [s for d in documents for s in d.statements if s.cell.number != GATHERING]
        written = program.holder_of(task).definitions.get(task)
        if written and written.is_definition and digest_of_statement(written.node) not in starter:
            return False  # as for nearly every task, and without a look at the rest
        own = [s for s in statements if task in s.usage.binds | s.usage.stores and not s.is_import]
        if not starter or any(digest_of_statement(s.node) not in starter for s in own):
            return False
        helpers = {name for s in own for name in s.usage.names}
        has_helpers = any(s.usage.binds & helpers and not s.is_import for s in statements)
        is_gathered = not own and any(
            s.cell.number == GATHERING for s in program.document.statements
        )
        return is_gathered or (bool(own) and not has_helpers and own[0].is_definition)
