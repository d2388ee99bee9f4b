"""The three files of one student: the Result, their page and the staff's view of it."""

from msgspec.structs import replace

from grader.course import Exercise
from grader.digest import digest, looks_digest
from grader.gradebook.terms import Settlement
from grader.result import Record


def stamp_of(grading: int, settled: Settlement) -> str:
    return digest(looks_digest(), grading, settled.score, settled.max_score, settled.decisions)


def render_files(
    record: Record, exercise: Exercise, settled: Settlement
) -> tuple[bytes, bytes, bytes]:
    from grader.reports.page import render_page

    result = replace(
        record.result, score=settled.score, max_score=settled.max_score, decisions=settled.decisions
    )
    if record.result.score is None and settled.score is not None:
        result.message = "The grader could not mark this, so staff have set the mark."
    record = replace(record, result=result)
    own, staff = (render_page(record, exercise, staff=staff).encode() for staff in (False, True))
    return result.to_json(), own, staff
