"""Shows that the stub, the known mistakes and near misses get the marks that they should."""

from grader.authoring.verify.mutants import mutated_references
from grader.authoring.verify.near_misses import LEAST_KEPT, near_misses
from grader.authoring.verify.stub import stub_problems
from grader.authoring.verify.verification import Seeds, Verification, place_of_first
from grader.checks.declarations import Mistake
from grader.course.answers import starter_files
from grader.judge.answers.base import Answers
from grader.judge.diagnosis.signature import UNUSABLE, take_signature
from grader.judge.marking import MEMORISED, Marking, TaskMarks
from grader.judge.running.outcome import run_check
from grader.result import exact


def try_stub(run: Verification) -> None:
    run.verdict.problems += stub_problems(run.exercise)
    if run.verdict.problems and not run.exercise.stub.is_file():
        return
    result = run.grade(starter_files(run.exercise)).result
    if run.exercise.assignment:
        free = (c for task in result.tasks for c in task.checks if c.score)
        run.verdict.warnings += [f"the untouched handout passes {c.title}" for c in free]
        return
    stub = run.exercise.stub if run.exercise.stub.is_file() else run.exercise.public
    if result.score:
        place = place_of_first(stub, (task for task in result.tasks if task.score))
        run.verdict.problems.append(f"{place}: it must score 0")
    elif result.attempted:
        run.verdict.warnings.append(f"{stub} does not read as not attempted")
    for task in run.exercise.tasks:
        for value in (None, 0.0):
            idle = Mistake(task, "idle", "", lambda *args, value=value, **kwargs: value)
            marks = _mark(run, idle, run.answers, run.seeds[0])
            if marks.score:
                worthless = value is None and marks.score == marks.max_score
                (run.verdict.problems if worthless else run.verdict.warnings).append(
                    f"a {task} that always returns {value} earns {float(marks.score):g} points"
                )
    run.verdict.proved.append("the stub scores 0")


def try_mistakes(run: Verification) -> None:
    for task in run.exercise.tasks:
        for probe in run.answers.probes(task):
            if UNUSABLE in (take_signature([probe], run.answers.session()) or []):
                place = f"{run.exercise.probes}:{probe.line}"
                run.verdict.problems.append(f"{place}: this probe fails on the reference")
    mistakes = run.answers.mistakes()
    for mistake in mistakes:
        if problem := _problem_with(run, mistake):
            place = f"{run.exercise.mistakes}:{mistake.line}"
            run.verdict.problems.append(f"{place}: {mistake.id} {problem}")
    count = len({mistake.id for mistake in mistakes})
    run.verdict.proved.append(f"{count} known mistakes lose points and are named")


def try_near_misses(run: Verification) -> None:
    """Only warnings, since a check need not use the helpers that look through side rules."""
    if run.exercise.assignment:
        return
    warnings = []
    for task in run.exercise.tasks:
        for miss in near_misses(task, run.answers.helper(task)):
            if shortfall := _shortfall(_mark(run, miss, run.answers, run.seeds[0]), miss.keeps):
                warnings.append(
                    f"a right {task} that {miss.message} {shortfall} Convert its result with "
                    "an `as_` helper, or give the check `strict=True` if that is its point"
                )
    run.verdict.warnings += warnings
    if not warnings:
        run.verdict.proved.append(f"near misses keep {LEAST_KEPT:.0%} of their task")


def try_mutants(run: Verification) -> None:
    tried = list(mutated_references(run.exercise))
    run.verdict.mutants = len(tried)
    run.verdict.survivors = [
        f"{place}:{mutant.line}: {mutant.before}  ->  {mutant.after}"
        for place, mutant, files in tried
        if run.grade(files).result.full_marks
    ]


def _mark(
    run: Verification, mistake: Mistake, answers: Answers, seeds: Seeds, names: bool = False
) -> TaskMarks:
    checks = [check for check in run.judge.checks if check.task == mistake.task]
    checks = [check for check in checks if answers is run.answers or not check.hidden]
    marking = Marking(run.answers.session(mistake), checks, answers, *seeds)
    marking.run(with_picture=False, with_diagnosis=names)
    return marking.marks[mistake.task]


def _problem_with(run: Verification, mistake: Mistake) -> str:
    marks = _mark(run, mistake, run.answers, run.seeds[0], names=True)
    # A check that caught it once is the likeliest to catch it again.
    outcomes = sorted(marks.outcomes.values(), key=lambda outcome: outcome.passed)
    checks = [outcome.check for outcome in outcomes if outcome.check.points]
    session, reference = run.answers.session(mistake), run.answers.reference
    session.shows_calls = False
    for number, (hidden, public) in enumerate(run.seeds):
        runs = (run_check(c, session, reference, hidden if c.hidden else public) for c in checks)
        if all(outcome.passed for outcome in runs):
            return f"keeps full marks in {mistake.task} under seed {number}"
    for seeds in run.seeds if mistake.keeps else ():
        if shortfall := _shortfall(_mark(run, mistake, run.answers, seeds), mistake.keeps):
            return f"is a near miss, but {shortfall}"
    if marks.finding.id != mistake.id:
        return f"is not diagnosed as itself: {_why_unnamed(run, mistake)}"
    for key, replayed in _mark(run, mistake, run.handout, run.seeds[0]).outcomes.items():
        if key not in marks.outcomes:  # a side rule's, whose payers looked memorised
            continue
        if marks.outcomes[key].message == MEMORISED:
            run.verdict.warnings.append(
                f"{mistake.id} passes {key} by luck, and so looks memorised. "
                "Give that check more cases"
            )
        elif marks.outcomes[key].passed != replayed.passed:
            return f"gets another verdict from {key} in a handout than with the solutions"
    return ""


def _why_unnamed(run: Verification, mistake: Mistake) -> str:
    catalogue = run.answers.catalogue(mistake.task)
    signature = run.answers.signature(mistake.task, mistake)
    if catalogue.is_right(signature):
        return f"no probe of {mistake.task} tells it from the reference"
    twins = sorted({diagnosis.id for diagnosis in catalogue.matches(signature)} - {mistake.id})
    if twins:
        return f"no probe tells it from {', '.join(twins)}"
    return "it gives no usable value on any probe, or not the same values twice"


def _shortfall(marks: TaskMarks, share: float) -> str:
    """Why a near miss earns less than this share. Strict checks are left out."""
    lenient = [outcome for outcome in marks.outcomes.values() if not outcome.check.is_strict]
    score, most = sum(o.score for o in lenient), sum(o.check.points for o in lenient)
    if score >= exact(share) * most:
        return ""
    loss = next(outcome for outcome in lenient if not outcome.passed)
    return f"keeps {float(score / most):.0%}, under {share:.0%}. {loss.check.id}: {loss.cause}"
