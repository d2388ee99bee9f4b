"""Hands jobs to workers as they fall free, and keeps each outcome at once."""

import sqlite3
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from itertools import islice

from grader.batch.class_list import Member
from grader.batch.keys import course_files
from grader.batch.options import Options
from grader.batch.plan import Plan
from grader.batch.pool import LocalPool, Pool, usable_cpus
from grader.batch.protocol import Job, JobReply, WorkerSetup, encode
from grader.errors import GradeError
from grader.gradebook.book import Gradebook
from grader.gradebook.outputs import Outputs
from grader.judge.fault import fault
from grader.reports.publish import ExercisePages
from grader.result import Record
from grader.submission.files import Submission


def grade_due(book: Gradebook, plans: list[Plan], outputs: Outputs, options: Options) -> None:
    total = sum(len(plan.due) for plan in plans)
    with ExitStack() as stack:
        pool = stack.enter_context(closing(_start_pool(plans, options, total)))
        advance = stack.enter_context(options.progress(total))
        pages = {p: ExercisePages(book, outputs, p.exercise.name, p.exercise) for p in plans}
        for plan, member, submission, record in _graded(pool, plans):
            try:
                pages[plan].write_student(plan.keep(member, submission, record))
            except (GradeError, sqlite3.Error):
                raise
            except Exception as error:  # one record that cannot be shown must not stop the class
                record = fault(plan.exercise, member.student, error)
                pages[plan].write_student(plan.keep(member, submission, record))
            advance()


def _graded(pool: Pool, plans: list[Plan]) -> Iterator[tuple[Plan, Member, Submission, Record]]:
    """Files are read as they are needed, so that a class is never in memory."""
    waiting = ((p, member, member.load(p.exercise)) for p in plans for member in p.due)
    running: dict[Future[JobReply], tuple[Plan, Member, Submission]] = {}
    while True:
        # One job in hand for each worker, so that none waits while an outcome is written.
        for plan, member, submission in islice(waiting, max(0, 2 * pool.width() - len(running))):
            job = Job(exercise=plan.exercise.name, submission=submission)
            running[pool.submit(encode(job))] = (plan, member, submission)
        if not running:
            return
        for future in wait(running, timeout=5, return_when=FIRST_COMPLETED).done:
            plan, member, submission = running.pop(future)
            reply = future.result()
            if reply.refusal:
                raise GradeError(reply.refusal)
            record = reply.record or fault(plan.exercise, member.student, GradeError(reply.death))
            yield plan, member, submission, record


def _start_pool(plans: list[Plan], options: Options, total: int) -> Pool:
    course = plans[0].exercise.course
    setup = WorkerSetup(
        course=str(course.root),
        exercises=[plan.exercise.name for plan in plans],
        must_confine=options.must_confine,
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
