"""One `grade EXERCISE`: reads the work, has it graded, and shows the result."""

import sys
from pathlib import Path

import click
from msgspec import Struct

from grader.course import Exercise
from grader.course.taught import apply_taught, read_taught
from grader.errors import UsageError
from grader.judge.grader import Grader
from grader.reports.plain import printable
from grader.result import Record, Status
from grader.selfcheck.progress import feedback_folder, make_feedback_folder, remember
from grader.submission.choice import is_named_for
from grader.submission.document import is_code_file
from grader.submission.files import Submission
from grader.submission.reading.single import own_folder, read_own_work, read_submission


class CheckRun(Struct):
    exercise: Exercise
    path: Path | None
    as_json: bool
    html: Path | None
    staff: bool

    def __post_init__(self) -> None:
        if self.html and (
            is_code_file(self.html.name)
            or (self.path and self.html.exists() and self.html.samefile(self.path))
        ):
            raise UsageError(f"--html {self.html} would overwrite work. Name an .html file.")

    def read(self) -> Submission:
        if self.path is None:
            return read_own_work(self.exercise)
        return read_submission(self.path, self.exercise)

    def watch(self, grader: Grader) -> int:
        from grader.selfcheck.watch import versions

        ours = [feedback_folder(self.exercise.course), *filter(None, [self.html])]
        written = tuple(str(path.resolve()) for path in ours)
        place = (self.path or own_folder(self.exercise)).resolve()
        status = 1
        try:
            for work in versions(self.read, place, lambda path: _is_within(path, written)):
                status = self.check(grader, work, clear=True)
                click.echo(printable(f"Watching {place}. Ctrl-C stops."), err=True)
        except KeyboardInterrupt:
            click.echo(err=True)
        return status

    def check(self, grader: Grader, work: Submission, clear: bool = False) -> int:
        record = grader.grade(self.exercise.name, work)
        apply_taught(record.result, record.staff.behaviours, read_taught(self.exercise))
        if record.result.status is not Status.GRADER_FAULT:
            self._remember(record, work)
        if self.as_json:
            grader.explain(self.exercise.name, work, record)
            sys.stdout.buffer.write(record.result.to_json())
            sys.stdout.buffer.flush()
        else:
            from grader.reports.terminal import Terminal

            if clear:
                click.clear()
            Terminal().show(record, self.exercise.title, staff=self.staff)
            if self.exercise.is_handed_out and (missing := record.staff.missing_libraries):
                advice = '`pip install ".[all]"` adds every library that comes with Fairmark.'
                click.echo(printable(f"Install {', '.join(missing)}. In the handout, {advice}"))
            grader.explain(self.exercise.name, work, record)
            Terminal().explain(record)
        is_fault = record.result.status is Status.GRADER_FAULT
        if is_fault:
            click.echo(printable(record.staff.fault), err=True)
        if self.html or not self.as_json:
            self._write_page(record)
        return 3 if is_fault else 0 if record.result.full_marks else 1

    def _remember(self, record: Record, work: Submission) -> None:
        try:
            if self.path is not None:
                given = self.path.resolve()
                is_answer = given.is_file() and is_named_for(given.name, self.exercise.name)
                if (given.parent if is_answer else given) != own_folder(self.exercise):
                    return
                work = read_own_work(self.exercise)
            remember(self.exercise, record.result, work)
        except OSError as error:
            click.echo(printable(f"Your progress was not saved: {error}"), err=True)

    def _write_page(self, record: Record) -> None:
        from grader.reports.page import render_page

        page = render_page(record, self.exercise, staff=self.staff)
        # A page with hidden inputs must not be mistaken for the one that a student may have.
        name = f"{self.exercise.name}{'.staff' if self.staff else ''}.html"
        try:
            path = self.html or make_feedback_folder(self.exercise.course) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(page, encoding="utf-8")
        except OSError as error:
            complaint = f"The page was not written: {error}. Choose a place with --html FILE."
            if self.html:
                raise UsageError(complaint) from None
            click.echo(printable(complaint), err=True)
        else:
            if not self.as_json:
                click.echo(f"Page:  {path.resolve().as_uri()}")


def _is_within(path: str, places: tuple[str, ...]) -> bool:
    return path.startswith(places) and any(map(Path(path).is_relative_to, places))
