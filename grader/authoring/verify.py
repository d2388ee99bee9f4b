"""Proves an exercise before students meet it."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from grader.authoring import notebook
from grader.authoring.mutants import Mutant, mutants_of
from grader.authoring.stub import stub_problems
from grader.checks.declarations import Mistake
from grader.course import Exercise
from grader.course.statement import sections
from grader.errors import CourseError
from grader.judge.answers.base import Answers
from grader.judge.answers.live import LiveAnswers
from grader.judge.answers.recorded import RecordedAnswers, Recording
from grader.judge.diagnosis.signature import UNUSABLE, take_signature
from grader.judge.grader import Grader
from grader.judge.marking import MEMORISED, Marking, TaskMarks
from grader.judge.running.outcome import run_check
from grader.judge.running.suite import PUBLIC_SEED
from grader.result import Check, CheckStatus, Record, Task
from grader.submission.document import read_document
from grader.submission.files import Submission

FEWEST_ALTERNATIVES = 4


@dataclass
class Verdict:
    """A problem would give wrong marks or wrong feedback. A warning is a thin spot."""

    proved: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Verification:
    """Raises `CourseError` for an exercise that cannot be graded at all."""

    def __init__(self, grader: Grader, exercise: Exercise, seeds: int) -> None:
        if not exercise.has_solutions:
            raise CourseError(f"{exercise.private}: there are no solutions to verify against.")
        self.exercise = exercise
        self.launcher = grader.launcher(exercise.name)
        self.judge = grader.judge(exercise.name)
        assert isinstance(self.judge.answers, LiveAnswers)
        self.answers = self.judge.answers
        # (hidden, public): the course's own pair, then others. Public checks are redrawn too.
        self.seeds = [(self.judge.seed, PUBLIC_SEED)]
        self.seeds += [(f"hidden {n}", f"public {n}") for n in range(1, seeds)]
        self.verdict = Verdict()
        packed = msgspec.msgpack.encode(self.answers.record(self.judge.checks))
        self.handout = RecordedAnswers(exercise, msgspec.msgpack.decode(packed, type=Recording))

    def run(self, with_kernel: bool = True) -> Verdict:
        self._layout()
        self._right_answers()
        self._stub()
        self._mistakes()
        self._notebook(with_kernel)
        return self.verdict

    def warn_of_slow_answers(self) -> None:
        """Apart from `run`, because only this depends on the machine's speed."""
        hurried = copy.copy(self.exercise)
        rules = msgspec.structs.replace(hurried.rules, cpu_seconds=hurried.rules.cpu_seconds / 10)
        hurried.settings = msgspec.structs.replace(hurried.settings, rules=rules)
        for path in (self.exercise.reference, *sorted(self.exercise.alternatives.glob("*.py"))):
            record = self._grade(path.read_bytes(), exercise=hurried)
            if not record.result.full_marks:
                self.verdict.warnings.append(
                    f"{path} needs over a tenth of the time limit: {_first_loss(record)}"
                )

    def survivors(self) -> Iterator[tuple[Mutant, bool]]:
        """Each mutant of the reference, and whether it keeps full marks."""
        for mutant in mutants_of(self.exercise.reference.read_text(encoding="utf-8-sig")):
            yield mutant, self._grade(mutant.source.encode()).result.full_marks

    def _grade(self, content: bytes, suffix: str = ".py", **changes: object) -> Record:
        judge = copy.copy(self.judge)
        vars(judge).update(changes)
        submission = Submission(student="verify", files={self.exercise.name + suffix: content})
        record = judge.grade(submission, self.launcher)
        if record.staff.fault:
            raise CourseError(record.staff.fault)
        return record

    def _layout(self) -> None:
        exercise, verdict = self.exercise, self.verdict
        described = {task for section in sections(exercise) for task in section.tasks}
        for name, task in exercise.tasks.items():
            kinds = {check.hidden for check in self.judge.checks if check.task == name}
            lacks = {
                "public check": False not in kinds,
                "hidden check": True not in kinds,
                "hint": not task.hints,
                "heading in the statement": name not in described,
            }
            verdict.warnings += [
                f"{name} has no {what}" for what, absent in lacks.items() if absent
            ]
        for name in set(exercise.settings.requires) - set(exercise.course.names()):
            verdict.warnings.append(f"it requires {name}, which is not in this course")
        verdict.proved.append(
            f"{len(self.judge.checks)} checks add up to {exercise.points:g} points"
        )

    def _right_answers(self) -> None:
        alternatives = sorted(self.exercise.alternatives.glob("*.py"))
        if len(alternatives) < FEWEST_ALTERNATIVES:
            self.verdict.warnings.append(
                f"{len(alternatives)} other right answers in alternatives/; "
                f"write {FEWEST_ALTERNATIVES}, each in a different way"
            )
        for path in (self.exercise.reference, *alternatives):
            self._right_answer(path)
        self.verdict.proved.append(
            f"the reference and {len(alternatives)} alternatives, under {len(self.seeds)} seeds"
        )

    def _right_answer(self, path: Path) -> None:
        content, problems = path.read_bytes(), self.verdict.problems
        for number, (hidden, public) in enumerate(self.seeds):
            record = self._grade(content, seed=hidden, public_seed=public)
            if not record.result.full_marks:
                line = _line_of_first(task for task in record.result.tasks if not task.passed)
                loss = f"loses points under seed {number}: {_first_loss(record)}"
                problems.append(f"{path}:{line}: it {loss}")
                return
        if record.picture and record.picture.actual is None:
            problems.append(f"{path} is right, but its picture cannot be drawn")
        public_checks = [check for check in self.judge.checks if not check.hidden]
        record = self._grade(content, checks=public_checks, answers=self.handout)
        if not record.result.full_marks:
            problems.append(f"{path} loses points in a handout: {_first_loss(record)}")
        document = read_document(path.name, content)
        with self.judge.open(document, self.launcher) as session:
            for task in self.exercise.tasks:
                signature = take_signature(self.answers.probes(task), session) or []
                if not self.answers.catalogue(task).is_right(signature):
                    problems.append(f"{path} is right, but differs on the probes of {task}")

    def _stub(self) -> None:
        self.verdict.problems += stub_problems(self.exercise)
        result = self._grade(self.exercise.stub.read_bytes()).result
        if result.score:
            line = _line_of_first(task for task in result.tasks if task.score)
            self.verdict.problems.append(f"{self.exercise.stub}:{line}: it must score 0")
        elif result.attempted:
            self.verdict.warnings.append(f"{self.exercise.stub} does not read as not attempted")
        for task in self.exercise.tasks:
            for value in (None, 0.0):
                idle = Mistake(task, "idle", "", lambda *args, value=value, **kwargs: value)
                marks = self._mark(idle, self.answers, self.seeds[0])
                if marks.score:
                    worthless = value is None and marks.score == marks.max_score
                    (self.verdict.problems if worthless else self.verdict.warnings).append(
                        f"a {task} that always returns {value} earns {float(marks.score):g} points"
                    )
        self.verdict.proved.append("the stub scores 0")

    def _mark(self, mistake: Mistake, answers: Answers, seeds: tuple[str, str]) -> TaskMarks:
        checks = [check for check in self.judge.checks if check.task == mistake.task]
        checks = [check for check in checks if answers is self.answers or not check.hidden]
        marking = Marking(self.answers.session(mistake), checks, answers, *seeds)
        marking.run(with_picture=False)
        return marking.marks[mistake.task]

    def _mistakes(self) -> None:
        for task in self.exercise.tasks:
            for probe in self.answers.probes(task):
                if UNUSABLE in (take_signature([probe], self.answers.session()) or []):
                    place = f"{self.exercise.probes}:{probe.line}"
                    self.verdict.problems.append(f"{place}: this probe fails on the reference")
        mistakes = self.answers.mistakes()
        for mistake in mistakes:
            if problem := self._problem_with(mistake):
                place = f"{self.exercise.mistakes}:{mistake.line}"
                self.verdict.problems.append(f"{place}: {mistake.id} {problem}")
        count = len({mistake.id for mistake in mistakes})
        self.verdict.proved.append(f"{count} known mistakes lose points and are named")

    def _problem_with(self, mistake: Mistake) -> str:
        marks = self._mark(mistake, self.answers, self.seeds[0])
        # A check that caught it once is the likeliest to catch it again.
        outcomes = sorted(marks.outcomes.values(), key=lambda outcome: outcome.passed)
        checks = [outcome.check for outcome in outcomes if outcome.check.points]
        session, reference = self.answers.session(mistake), self.answers.reference
        for number, (hidden, public) in enumerate(self.seeds):
            runs = (
                run_check(c, session, reference, hidden if c.hidden else public) for c in checks
            )
            if all(outcome.passed for outcome in runs):
                return f"keeps full marks in {mistake.task} under seed {number}"
        if marks.finding.id != mistake.id:
            return f"is not diagnosed as itself: {self._why_unnamed(mistake)}"
        for key, replayed in self._mark(mistake, self.handout, self.seeds[0]).outcomes.items():
            if marks.outcomes[key].message == MEMORISED:
                self.verdict.warnings.append(
                    f"{mistake.id} passes {key} by luck, and so looks memorised. "
                    "Give that check more cases"
                )
            elif marks.outcomes[key].passed != replayed.passed:
                return f"gets another verdict from {key} in a handout than with the solutions"
        return ""

    def _why_unnamed(self, mistake: Mistake) -> str:
        catalogue = self.answers.catalogue(mistake.task)
        signature = self.answers.signature(mistake.task, mistake)
        if catalogue.is_right(signature):
            return f"no probe of {mistake.task} tells it from the reference"
        twins = sorted({diagnosis.id for diagnosis in catalogue.matches(signature)} - {mistake.id})
        if twins:
            return f"no probe tells it from {', '.join(twins)}"
        return "it gives no usable value on any probe, or not the same values twice"

    def _notebook(self, with_kernel: bool) -> None:
        exercise, problems = self.exercise, self.verdict.problems
        generated = notebook.generate(exercise)
        stored = exercise.notebook.read_text("utf-8") if exercise.notebook.exists() else None
        if stored not in (None, notebook.as_text(generated)):
            problems.append(
                f"{exercise.notebook} is out of date; run `grade notebook {exercise.name}`"
            )
        solved = notebook.generate(exercise, exercise.reference.read_text(encoding="utf-8-sig"))
        record = self._grade(notebook.as_text(solved).encode(), ".ipynb")
        if not record.result.full_marks:
            problems.append(f"the reference as a notebook loses points: {_first_loss(record)}")
        if with_kernel:
            from grader.authoring.kernel import notebook_problems

            problems += [f"in a kernel, {p}" for p in notebook_problems(exercise, generated)]
            self.verdict.proved.append("the notebook runs in a real kernel")


def _line_of_first(tasks: Iterator[Task]) -> int:
    return next((task.location.line for task in tasks if task.location), 1)


def _first_loss(record: Record) -> str:
    checks: list[Check] = [check for task in record.result.tasks for check in task.checks]
    for check in (record.staff.hidden.get(check.id, check) for check in checks):
        if check.status is not CheckStatus.PASSED:
            evidence = check.evidence
            facts = [evidence.difference, evidence.error, evidence.call[:400]] if evidence else []
            return " ".join(filter(None, [f"{check.id}, {check.status}.", check.message, *facts]))
    return record.result.message
