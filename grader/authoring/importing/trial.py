"""Runs the converted exercise in a temporary course, and removes checks that mark wrongly."""

import io
import shutil
import tempfile
from contextlib import closing, redirect_stdout
from pathlib import Path

from grader.authoring.importing.check_files import CheckFunction
from grader.authoring.importing.conversion import Conversion
from grader.course import Course, Exercise
from grader.errors import CourseError, UsageError
from grader.files import write_tree
from grader.judge.answers.live import LiveAnswers
from grader.judge.answers.recorded import RecordedAnswers
from grader.judge.grader import Grader
from grader.judge.judge import Judge
from grader.judge.running.confined import ConfinedSession
from grader.judge.running.outcome import Outcome, run_check
from grader.judge.running.session import Session
from grader.judge.running.suite import PUBLIC_SEED
from grader.judge.running.workspace import Workspace
from grader.sandbox.control.launcher import Launcher
from grader.submission.document import read_document
from grader.submission.files import Submission
from grader.submission.program import Program


def try_out(conversion: Conversion) -> None:
    """Drops the checks that the reference fails, and the points of those the stub passes."""
    if not conversion.checks:
        return
    with tempfile.TemporaryDirectory() as folder, Grader(Course(Path(folder))) as grader:
        trial = _Trial(conversion, grader)
        try:
            with redirect_stdout(io.StringIO()):
                trial.drop_failing_code()
                while conversion.checks and trial.drop_failing_checks():
                    pass  # a dropped check may have left something that a later one needed
                if conversion.checks:
                    trial.hide_unrecordable()
                    trial.withhold_free_points()
        except CourseError as error:
            cause = str(error).replace(f"{grader.course.root}/", "")
            raise UsageError(f"{conversion.assignment.path} does not convert: {cause}") from None


class _Trial:
    def __init__(self, conversion: Conversion, grader: Grader) -> None:
        self.conversion, self.course = conversion, grader.course
        self._write()
        self.launcher: Launcher = grader.launcher(conversion.name)

    def _write(self) -> Exercise:
        for top in ("exercises", "solutions"):
            shutil.rmtree(self.course.root / top / self.conversion.name, ignore_errors=True)
        write_tree(self.course.root, self.conversion.files())
        return self.course.exercise(self.conversion.name)

    def _reference_in_sandbox(self, exercise: Exercise) -> closing[ConfinedSession]:
        program = Program(read_document(exercise.stub.name, exercise.reference.read_bytes()))
        workspace = Workspace(
            exercise, program, Submission(student=""), self.conversion.public_data
        )
        return closing(ConfinedSession(self.launcher, workspace, must_confine=False))

    def drop_failing_code(self) -> None:
        steps = self.conversion.programs.reference()[1]
        with self._reference_in_sandbox(self._write()) as session:
            session.load()
            for note in session.program.notes:
                if note.location and (step := steps[note.location.line - 1]):
                    self.conversion.dropped[step] = note.message

    def drop_failing_checks(self) -> bool:
        exercise = self._write()
        judge = Judge(exercise)
        # A check that fails for a student is run on the reference inside the judge as well.
        with self._reference_in_sandbox(exercise) as session:
            failures = self._failures(judge, session)
        assert isinstance(judge.answers, LiveAnswers)
        failures = failures or self._failures(judge, judge.answers.session())
        for entry, outcome in failures:
            self.conversion.give_up(entry.tests[0], f"the solution fails it: {_why(outcome)}")
        return bool(failures)

    def _failures(self, judge: Judge, session: Session) -> list[tuple[CheckFunction, Outcome]]:
        entries = {entry.name: entry for entry in self.conversion.entries}
        tasks = list(judge.exercise.tasks)
        checks = sorted(judge.checks, key=lambda check: (check.hidden, tasks.index(check.task)))
        outcomes = [run_check(c, session, judge.answers.reference, PUBLIC_SEED) for c in checks]
        failures = [(entries[o.check.item.name], o) for o in outcomes if not o.passed]
        return [(entry, o) for entry, o in failures if len(entry.tests) == 1] or failures[:1]

    def hide_unrecordable(self) -> None:
        """Hides checks that a handout cannot replay, as when the reference raises."""
        judge = Judge(self._write())
        assert isinstance(judge.answers, LiveAnswers)
        entries = {entry.name: entry for entry in self.conversion.entries}
        for item in judge.checks:
            if not item.hidden and "reference" in item.item.fixturenames:
                try:
                    handout = RecordedAnswers(judge.exercise, judge.answers.record([item]))
                    run_check(item, judge.answers.session(), handout.reference, PUBLIC_SEED)
                except CourseError:
                    for check in self.conversion.checks:
                        if check.test in entries[item.item.name].tests:
                            check.hidden = True
                            check.notes.append("a handout cannot replay it, so it is hidden.")

    def withhold_free_points(self) -> None:
        exercise = self._write()
        stub = Submission(student="stub", files={exercise.stub.name: exercise.stub.read_bytes()})
        record = Judge(exercise).grade(stub, self.launcher)
        if record.staff.fault:
            raise CourseError(record.staff.fault)
        earning = {
            c.id.split("/")[1] for task in record.result.tasks for c in task.checks if c.score
        }
        for entry in self.conversion.entries:
            for test in entry.tests if entry.name in earning else ():
                self.conversion.give_up(test, "the untouched stub passes it", keep_check=True)


def _why(outcome: Outcome) -> str:
    facts = [outcome.message]
    if evidence := outcome.evidence:
        facts += [evidence.error, evidence.difference]
        facts += [f"Expected {evidence.expected}, got {evidence.actual}."] * bool(evidence.expected)
    facts[0] = facts[0].partition(" Staff can raise")[0]
    return " ".join(" ".join(filter(None, facts)).split())[:300].rstrip(".")
