"""The Record of a submission that the grader or the course failed."""

import traceback

from grader.course import Exercise
from grader.errors import GradeError
from grader.result import Record, Result, StaffView, Status


def fault(exercise: Exercise, student: str, error: BaseException) -> Record:
    """The cause goes to staff alone: an exception in a hidden check can quote its inputs."""
    result = Result(
        exercise=exercise.name,
        course=exercise.course.settings.title,
        student=student,
        status=Status.GRADER_FAULT,
        score=None,
        max_score=exercise.points,
        message="The grader or the course has a fault. This is not a mark, and not your mistake.",
    )
    expected = isinstance(error, GradeError)
    cause = str(error) if expected else "".join(traceback.format_exception(error))
    return Record(result=result, staff=StaffView(fault=cause))
