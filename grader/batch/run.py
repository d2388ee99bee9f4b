"""One `grade batch`, from the download to the reports."""

from dataclasses import dataclass
from pathlib import Path

from grader.batch.keys import basis_of, grader_identity
from grader.batch.options import Options
from grader.batch.plan import Move, Plan
from grader.course import Exercise
from grader.errors import UsageError
from grader.gradebook.arithmetic import Mark
from grader.gradebook.book import FILE_NAME, Gradebook
from grader.gradebook.layout import exercise_folder
from grader.gradebook.outputs import Outputs
from grader.gradebook.rows import ExerciseInfo
from grader.platforms.downloads.download import read_class
from grader.platforms.roster import read_roster
from grader.reports.publish import publish


@dataclass
class BatchSummary:
    exercise: str
    info: ExerciseInfo
    folder: Path
    marks: list[Mark]
    graded: int
    reused: int
    moves: list[Move]
    dropped: list[str]


def run_batch(exercises: list[Exercise], options: Options) -> list[BatchSummary]:
    _check_folders(options)
    roster = read_roster(options.roster) if options.roster else None
    grader = grader_identity()
    with (
        Gradebook.edit(options.out, create=True) as book,
        read_class(options.source, exercises) as download,
    ):
        if not download.entries and not roster:
            remarks = " ".join(download.problems[:5])
            raise UsageError(f"{options.source} holds no submissions. {remarks}".rstrip())
        plans = [Plan(book, e, basis_of(e, grader, options.must_confine)) for e in exercises]
        for plan in plans:
            plan.survey(download, roster, options.prune)
        outputs = Outputs(book)
        if due := [plan for plan in plans if plan.due]:
            from grader.batch.dispatch import grade_due

            grade_due(book, due, outputs, options)
        for plan in plans:
            plan.finish()
        marks = publish(book, outputs)
        infos = book.exercises()
        return [
            BatchSummary(
                exercise=(name := plan.exercise.name),
                info=infos[name],
                folder=options.out / exercise_folder(name, infos),
                marks=marks[name],
                graded=len(plan.due),
                reused=plan.reused,
                moves=plan.moves(),
                dropped=plan.dropped,
            )
            for plan in plans
        ]


def _check_folders(options: Options) -> None:
    out = options.out
    if out.resolve() == options.source.resolve():
        raise UsageError("--out must not be the folder of submissions itself.")
    if not any((out / name).exists() for name in (FILE_NAME, ".lock")):
        for name in ("grades.csv", "index.html", "results", "feedback", "staff"):
            path = out / name
            if path.is_file() or (path.is_dir() and any(path.iterdir())):
                raise UsageError(f"{path} would be overwritten. Move it, or choose another --out.")
