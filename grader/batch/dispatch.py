"""Hands jobs to workers as they fall free, and keeps each outcome at once."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from itertools import islice

from grader.batch.attendance import Attendee
from grader.batch.keys import course_files
from grader.batch.options import Options
from grader.batch.plan import Plan
from grader.batch.pool import LocalPool, Pool, usable_cpus
from grader.batch.protocol import Died, Graded, Job, Refused, Setup, decode_reply, encode
from grader.course import Exercise
from grader.errors import GradeError
from grader.gradebook.outputs import Outputs

SAMPLED = 4  # submissions whose imports stand for the class's
_IMPORT = re.compile(rb'(?:^|")(?:import|from) ([\w.]+)', re.MULTILINE)


def grade_due(plans: list[Plan], outputs: Outputs, options: Options) -> None:
    waiting = ((plan, *job) for plan in plans for job in plan.jobs())
    total = sum(len(plan.due) for plan in plans)
    with closing(_start_pool(plans, options, total)) as pool, options.progress(total) as advance:
        _exchange(pool, waiting, outputs, advance)


def _exchange(
    pool: Pool,
    waiting: Iterator[tuple[Plan, Attendee, Job]],
    outputs: Outputs,
    advance: Callable[[], None],
) -> None:
    running: dict[Future[bytes], tuple[Plan, Attendee, Job]] = {}
    while True:
        # One job in hand for each worker, so that none waits while an outcome is written.
        for plan, attendee, job in islice(waiting, max(0, 2 * pool.width() - len(running))):
            running[pool.submit(encode(job))] = (plan, attendee, job)
        if not running:
            return
        for future in wait(running, timeout=5, return_when=FIRST_COMPLETED).done:
            plan, attendee, job = running.pop(future)
            reply = decode_reply.decode(future.result())
            if isinstance(reply, Refused):
                raise GradeError(reply.reason)
            if isinstance(reply, Died):
                reply = _as_fault(reply, plan.exercise, job)
            plan.keep(attendee, job, reply, outputs)
            advance()


def _as_fault(death: Died, exercise: Exercise, job: Job) -> Graded:
    from grader.batch.worker import pack
    from grader.judge.judge import fault

    return pack(fault(exercise, job.submission.student, GradeError(death.cause)), exercise, job)


def _start_pool(plans: list[Plan], options: Options, total: int) -> Pool:
    course = plans[0].exercise.course
    setup = Setup(
        course=str(course.root),
        exercises=[plan.exercise.name for plan in plans],
        must_confine=options.must_confine,
        imports=_common_imports(plans[0]),
    )
    if options.scheduler is None:
        setup.private = [str(path.resolve()) for path in (options.source, options.out)]
        return LocalPool(setup, min(total, options.jobs or usable_cpus()))
    from grader.batch.cluster import ClusterPool

    # The other exercises go as names alone, which bear on the choice among a student's files.
    files = {f"exercises/{name}/exercise.toml": b"" for name in course.names()}
    for plan in plans:
        files |= {name: path.read_bytes() for name, path in course_files(plan.exercise).items()}
    setup.course = files
    return ClusterPool(setup, options.scheduler)


def _common_imports(plan: Plan) -> list[str]:
    """Only a head start: whatever else a student imports is preloaded when it is first met."""
    samples = (attendee.load(plan.exercise).files for attendee in plan.due[:SAMPLED])
    found = [
        {
            name
            for path in files
            if plan.exercise.name in path or len(files) == 1
            for name in _IMPORT.findall(files[path])
        }
        for files in samples
    ]
    return sorted(name.decode() for name in set.intersection(*found))
