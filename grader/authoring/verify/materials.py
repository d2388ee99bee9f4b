"""Shows that what students are given is complete, and works."""

from grader.authoring import notebook
from grader.authoring.release.handout import tried_recording
from grader.authoring.verify.source import problems_in_settings, warnings_on_source
from grader.authoring.verify.verification import Verification, first_loss
from grader.course.answers import reference_files, task_modules
from grader.course.statement import sections
from grader.errors import CourseError


def inspect_layout(run: Verification) -> None:
    exercise, verdict = run.exercise, run.verdict
    described = {task for section in sections(exercise) for task in section.tasks}
    for name, task in exercise.tasks.items() if not exercise.assignment else ():
        kinds = {check.hidden for check in run.judge.checks if check.task == name}
        lacks = {
            "public check": False not in kinds,
            "hidden check": True not in kinds,
            "hint": not task.hints,
            "heading in the statement": name not in described,
        }
        verdict.warnings += [f"{name} has no {what}" for what, absent in lacks.items() if absent]
    for name in {used for task in exercise.tasks.values() for used in task.uses}:
        if not run.answers.helper(name):
            verdict.warnings.append(
                f"`uses` has no effect for {name}: only a function or a class can be served"
            )
    asked = {name for section in sections(exercise) for name in section.questions}
    for name in exercise.questions.keys() - asked if not exercise.assignment else ():
        verdict.problems.append(
            f"{exercise.statement}:1: no heading names the question `{name}` in backticks, so "
            "students get no place to answer it"
        )
    if exercise.assignment:
        verdict.problems += problems_in_settings(exercise)
        verdict.warnings += warnings_on_source(exercise)
    for name in set(exercise.settings.requires) - set(exercise.course.names()):
        verdict.warnings.append(f"it requires {name}, which is not in this course")
    verdict.proved.append(f"{len(run.judge.checks)} checks add up to {exercise.points:g} points")


def try_notebook(run: Verification, with_kernel: bool) -> None:
    exercise, problems = run.exercise, run.verdict.problems
    stored = exercise.notebook.read_text("utf-8") if exercise.notebook.exists() else None
    if stored not in (None, notebook.notebook_text(exercise).decode()):
        # A release writes the notebook anew, but whoever opens this one is misled.
        run.verdict.warnings.append(
            f"{exercise.notebook} is out of date; run `grade notebook {exercise.name}`"
        )
    if exercise.assignment and with_kernel:
        from grader.authoring.verify.kernel import errors_in_solution

        run.verdict.warnings += [f"in a kernel, {e}" for e in errors_in_solution(exercise)]
    if exercise.assignment or task_modules(exercise) or not exercise.tasks:
        return
    code = reference_files(exercise).get(exercise.stub.name, b"").decode("utf-8-sig")
    solved = notebook.as_text(notebook.generate(exercise, code)).encode()
    helpers = {n: data for n, data in reference_files(exercise).items() if n != exercise.stub.name}
    record = run.grade(helpers | {exercise.notebook.name: solved})
    if not record.result.full_marks:
        problems.append(f"the reference as a notebook loses points: {first_loss(record)}")
    if with_kernel:
        from grader.authoring.verify.kernel import notebook_problems

        found = notebook_problems(exercise, notebook.generate(exercise))
        problems += [f"in a kernel, {problem}" for problem in found]
        run.verdict.proved.append("the notebook runs in a real kernel")


def try_handout(run: Verification) -> None:
    try:
        run.verdict.recording = tried_recording(run.grader, run.exercise)
    except CourseError as error:
        run.verdict.problems.append(str(error))
    run.verdict.proved.append("its handout works, and holds no secret")
