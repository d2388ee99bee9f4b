"""Shows that the reference and each alternative get full marks."""

import copy
from pathlib import Path

from msgspec.structs import replace

from grader.authoring.verify.verification import Seeds, Verification, first_loss, place_of_first
from grader.course.answers import Files, right_answers
from grader.judge.answers.base import Answers
from grader.judge.diagnosis.signature import take_signature
from grader.judge.marking import Marking
from grader.judge.opening import Opener
from grader.judge.running.session import Session
from grader.judge.running.suite import CheckItem
from grader.result import Record

FEWEST_ALTERNATIVES = 4


def try_right_answers(run: Verification) -> None:
    answers = right_answers(run.exercise)
    alternatives = list(answers)[1:]
    if len(alternatives) < FEWEST_ALTERNATIVES and not run.exercise.assignment:
        run.verdict.warnings.append(
            f"{len(alternatives)} other right answers in alternatives/; "
            f"write {FEWEST_ALTERNATIVES}, each in a different way"
        )
    for path, files in answers.items():
        _try_answer(run, path, files)
    run.verdict.proved.append(
        f"the reference and {len(alternatives)} alternatives, under {len(run.seeds)} seeds"
    )


def _try_answer(run: Verification, path: Path, files: Files) -> None:
    """After its first grading, it stays loaded. Only a failure there is graded in full."""
    problems, checks = run.verdict.problems, run.judge.checks
    record = _first_record(run, path, files)
    if _loses(run, path, record, 0):
        return
    with run.judge.open_files(files, run.launcher) as session:
        for number, seeds in enumerate(run.seeds[1:], 1):
            if not _passes(session, checks, run.answers, seeds):
                again = run.grade(files, seed=seeds[0], public_seed=seeds[1])
                if _loses(run, path, again, number):
                    return
        if run.exercise.assignment and not run.exercise.probes.is_file():
            return
        if record.picture and record.picture.actual is None:
            problems.append(f"{path} is right, but its picture cannot be drawn")
        public = [check for check in checks if not check.hidden]
        if not _passes(session, public, run.handout, run.seeds[0]):
            record = run.grade(files, checks=public, answers=run.handout)
            if not record.result.full_marks:
                problems.append(f"{path} loses points in a handout: {first_loss(record)}")
        session.serve({})
        session.go_to(None)
        for task in run.exercise.tasks:
            signature = take_signature(run.answers.probes(task), session) or []
            if not run.answers.catalogue(task).is_right(signature):
                problems.append(f"{path} is right, but differs on the probes of {task}")


def _first_record(run: Verification, path: Path, files: Files) -> Record:
    """What passes in a tenth of the time limit need not be graded again with all of it."""
    if run.exercise.assignment:
        return run.grade(files)
    hurried = copy.copy(run.exercise)
    rules = replace(hurried.rules, cpu_seconds=hurried.rules.cpu_seconds / 10)
    hurried.settings = replace(hurried.settings, rules=rules)
    quick = run.grade(files, exercise=hurried, _opener=Opener(hurried, [], ()))
    if quick.result.full_marks and not (quick.picture and quick.picture.actual is None):
        return quick
    record = run.grade(files)
    if record.result.full_marks and not quick.result.full_marks:
        run.verdict.slow.append(f"{path} needs over a tenth of the time limit: {first_loss(quick)}")
    return record


def _passes(session: Session, checks: list[CheckItem], answers: Answers, seeds: Seeds) -> bool:
    if answers.exercise.assignment:  # its tests lie among its cells, which run only once
        return False
    marking = Marking(session, checks, answers, *seeds)
    marking.run(with_picture=False, with_diagnosis=False)
    return not any(marks.failures for marks in marking.marks.values())


def _loses(run: Verification, path: Path, record: Record, seed: int) -> bool:
    result, assignment = record.result, run.exercise.assignment
    if assignment and path == run.exercise.reference:
        result.tasks = [task for task in result.tasks if task.name not in assignment.unsolved]
    if not result.full_marks:
        place = place_of_first(path, (task for task in result.tasks if not task.passed))
        loss = first_loss(record)
        run.verdict.problems.append(f"{place}: it loses points under seed {seed}: {loss}")
    return not result.full_marks
