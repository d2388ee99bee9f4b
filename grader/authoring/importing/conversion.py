"""Tracks which of an assignment's tests convert, and builds the exercise's files."""

from fractions import Fraction

import tomli_w

from grader.authoring.files import Files, under
from grader.authoring.importing.assignment import Assignment, Code, Test
from grader.authoring.importing.check_files import CheckFunction, entries_for, file_of
from grader.authoring.importing.data_files import data_files, point_at_private_files
from grader.authoring.importing.obstacles import Unconvertible
from grader.authoring.importing.programs import Programs
from grader.authoring.importing.statement import statement_of, title_of
from grader.authoring.importing.timeline import Step, Timeline
from grader.authoring.importing.translate import ConvertedCheck, Snapshot, Translation

# These match both tools, so the same work earns the same marks. nbgrader gives a cell 30 seconds.
RULES = {
    "forbidden": [],
    "follow_through": False,
    "may_change_arguments": True,
    "cpu_seconds": 30,
    "load_seconds": 30,
    "memory_mb": 2048,
    "result_mb": 128,
}


class Conversion:
    def __init__(self, assignment: Assignment, name: str) -> None:
        self.assignment, self.name = assignment, name
        self.timeline = Timeline(assignment)
        self.public_data, self.private_data = data_files(self.timeline, name)
        self.checks: list[ConvertedCheck] = []
        self.lost: dict[Test, str] = {}  # each with the reason why it earns no points
        self.dropped: dict[Step, str] = {}  # code that fails in the reference
        self.answer_names: set[str] = set()
        for test in assignment.tests:
            self._convert(test)

    def _convert(self, test: Test) -> None:
        try:
            translation = Translation(self.timeline, test)
            self.answer_names |= translation.names
            if translation.names or test.points:
                self.checks.append(check := translation.check())
                point_at_private_files(check, self.private_data)
            else:
                test.is_counted = False  # it only sets up later tests
        except Unconvertible as reason:
            self.give_up(test, str(reason))

    def give_up(self, test: Test, reason: str, keep_check: bool = False) -> None:
        self.lost[test] = reason
        if not keep_check:
            self.checks = [check for check in self.checks if check.test is not test]
        for other in self.assignment.tests:  # without it, their points would come more easily
            if test.all_or_nothing and other.question == test.question:
                self.lost.setdefault(other, f"it is all or nothing with {test.label}")

    @property
    def entries(self) -> list[CheckFunction]:
        return entries_for(self.checks, self.lost)

    @property
    def snapshots(self) -> set[Snapshot]:
        return {snapshot for check in self.checks for snapshot in check.snapshots}

    @property
    def programs(self) -> Programs:
        wanted = self.answer_names | {check.task for check in self.checks}
        return Programs(self.timeline, self.snapshots, wanted, self.dropped)

    def tasks(self) -> dict[str, Fraction]:
        """Maps each task to its points, in the notebook's order."""
        tasks: dict[str, Fraction] = {}
        for entry in self.entries:
            tasks[entry.task] = tasks.get(entry.task, Fraction(0)) + entry.points
        return tasks

    def files(self) -> Files:
        tasks, entries, programs = self.tasks(), self.entries, self.programs
        settings = {
            "title": title_of(self.assignment),
            "tasks": {
                task: {"points": int(points) if points.denominator == 1 else float(points)}
                for task, points in tasks.items()
            },
            "rules": RULES,
        }
        public = {
            "exercise.toml": tomli_w.dumps(settings),
            "README.md": statement_of(self.assignment, self._answered_in(list(tasks))),
            f"{self.name}.py": programs.stub(),
            "test_public.py": file_of([entry for entry in entries if not entry.hidden]),
        }
        private = {"reference.py": programs.reference()[0]}
        if hidden := [entry for entry in entries if entry.hidden]:
            private["test_hidden.py"] = file_of(hidden)
        return under(f"exercises/{self.name}", self.public_data | _encoded(public)) | under(
            f"solutions/{self.name}", self.private_data | _encoded(private)
        )

    def _answered_in(self, tasks: list[str]) -> dict[Code, list[str]]:
        cells: dict[Code, list[str]] = {}
        kept = {snapshot.name: snapshot.after for snapshot in self.snapshots}
        for task in tasks:
            steps = self.timeline.in_code(task)
            block = kept.get(task) or ([s for s in steps if s.is_answer] or steps)[-1].block
            assert isinstance(block, Code)
            cells.setdefault(block, []).append(task)
        return cells


def _encoded(texts: dict[str, str]) -> Files:
    return {name: text.encode() for name, text in texts.items()}
