"""Brings every file in the output folder up to date with the gradebook. It never grades."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from grader.course import Course, Exercise
from grader.digest import digest, pages_digest
from grader.files import write_tree
from grader.gradebook.arithmetic import Mark
from grader.gradebook.book import Gradebook
from grader.gradebook.flags import flags_of
from grader.gradebook.layout import exercise_folder, student_files
from grader.gradebook.marks import current_marks
from grader.gradebook.outputs import Outputs
from grader.reports.alike import AlikePages
from grader.reports.student_record import record_of


def publish(book: Gradebook) -> dict[str, list[Mark]]:
    """Returns each exercise's marks."""
    infos, outputs = book.exercises(), Outputs(book)
    marks, stamps = {}, []
    for name in infos:
        marks[name] = current_marks(book, name)
        with ExercisePages(book, outputs, name) as pages:
            stamps.append(pages.write_class(marks[name]))
    if len(infos) > 1 and not outputs.keep(digest(stamps), "grades.csv", "index.html"):
        from grader.reports.class_report import render_overview
        from grader.reports.grades_csv import course_csv

        files = {"grades.csv": course_csv(book, marks), "index.html": render_overview(book, marks)}
        outputs.write(digest(stamps), files)
    outputs.sweep()
    book.commit()
    return marks


class ExercisePages(ExitStack):
    """Writes one exercise's files. What draws them is imported only if one has to be drawn."""

    def __init__(
        self, book: Gradebook, outputs: Outputs, name: str, exercise: Exercise | None = None
    ) -> None:
        super().__init__()
        if exercise:
            self.exercise = exercise
        self.book, self.outputs, self.name = book, outputs, name
        infos = book.exercises()
        self.info, self.folder = infos[name], exercise_folder(name, infos)

    @cached_property
    def exercise(self) -> Exercise:
        """Without the course at hand, from the files of it that the gradebook keeps."""
        from tempfile import TemporaryDirectory

        folder = Path(self.enter_context(TemporaryDirectory(prefix="fairmark-report-")))
        return Course(write_tree(folder, self.book.snapshot(self.name))).exercise(self.name)

    def write_students(self, marks: Iterable[Mark]) -> None:
        """Each one's Result, their page, and the staff's view of it."""
        for mark in marks:
            paths = student_files(self.folder, mark.student)
            shown = (mark.score, mark.max_score, mark.held, mark.adjustments, mark.notes)
            files = mark.attempt and mark.attempt.files
            stamp = digest(pages_digest(), mark.grading.key, mark.grading.record, files, shown)
            if self.outputs.keep(stamp, *paths):
                continue
            from grader.reports.page import render_page

            record = record_of(self.book, mark)
            pages = (render_page(record, self.exercise, staff=s).encode() for s in (False, True))
            contents = (record.result.to_json(), *pages)
            self.outputs.write(stamp, dict(zip(paths, contents, strict=True)))

    def write_class(self, marks: list[Mark]) -> str:
        """Returns a stamp of all that the class's own files show."""
        self.write_students(marks)
        rows = [
            (m.identity, m.grading.key, m.grading.record, m.score, m.adjustments, m.untimed)
            + (m.shown_status, m.days_late, list(flags_of(m).items()))
            for m in marks
        ]
        course = self.book.course()
        decisions = self.book.decisions(self.name)
        stamp = digest(pages_digest(), course and course.title, self.info, rows, decisions)
        table, report = f"{self.folder}grades.csv", f"{self.folder}index.html"
        if not self.outputs.keep(stamp, table):
            from grader.reports.grades_csv import exercise_csv

            self.outputs.write(stamp, {table: exercise_csv(self.info, marks)})
        alike_pages = AlikePages(self.book, self.outputs, self.name, lambda: self.exercise)
        alike = alike_pages.write(marks, self.folder)
        if not self.outputs.keep(digest(stamp, alike), report):
            from grader.reports.class_report import render_report

            page = render_report(self.book, self.name, marks, alike)
            self.outputs.write(digest(stamp, alike), {report: page})
        return stamp
