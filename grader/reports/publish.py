"""Brings every file in the output folder up to date with the gradebook. It never grades."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import msgspec

from grader.course import Exercise
from grader.digest import digest, looks_digest
from grader.gradebook.book import Gradebook
from grader.gradebook.layout import exercise_folder, student_files
from grader.gradebook.marks import Mark, current_marks
from grader.gradebook.outputs import Outputs
from grader.gradebook.snapshot import unpack_course
from grader.reports.insights import Likeness
from grader.reports.student_files import render_files, stamp_of


def publish(book: Gradebook, outputs: Outputs) -> dict[str, list[Mark]]:
    """Returns each exercise's marks."""
    sheets = book.exercises()
    marks, stamps = {}, []
    for name in sheets:
        with _Edition(book, outputs, name) as edition:
            stamps.append(edition.publish())
            marks[name] = edition.marks
    if len(sheets) > 1 and not outputs.keep(digest(stamps), "grades.csv", "index.html"):
        from grader.reports.class_report import render_overview
        from grader.reports.grades_csv import course_csv

        files = {"grades.csv": course_csv(marks), "index.html": render_overview(sheets, marks)}
        outputs.write(digest(stamps), files)
    outputs.sweep()
    book.commit()
    return marks


class _Edition(ExitStack):
    """One exercise's files. What draws them is imported only if one has to be drawn."""

    def __init__(self, book: Gradebook, outputs: Outputs, name: str) -> None:
        super().__init__()
        self.book, self.outputs, self.name = book, outputs, name
        sheets = book.exercises()
        self.sheet, self.folder = sheets[name], exercise_folder(name, sheets)
        self.marks = current_marks(book, name)

    @cached_property
    def exercise(self) -> Exercise:
        from tempfile import TemporaryDirectory

        folder = Path(self.enter_context(TemporaryDirectory(prefix="fairmark-report-")))
        return unpack_course(self.book.snapshot(self.name), folder).exercise(self.name)

    def publish(self) -> str:
        """Returns a stamp of all that the class's own files show."""
        for mark in self.marks:
            paths, stamp = student_files(self.folder, mark.student), stamp_of(mark.grading.id, mark)
            if not self.outputs.keep(stamp, *paths):
                contents = render_files(self.book.record(mark.grading.id), self.exercise, mark)
                self.outputs.write(stamp, dict(zip(paths, contents, strict=True)))
        rows = [
            (m.identity, m.standing.remarks, m.standing.absent, m.grading.id)
            + (m.score, m.decisions, m.concerns, m.untimed)
            for m in self.marks
        ]
        stamp = digest(looks_digest(), self.sheet, rows, self.book.rulings(self.name))
        table, report = f"{self.folder}grades.csv", f"{self.folder}index.html"
        if not self.outputs.keep(stamp, table):
            from grader.reports.grades_csv import exercise_csv

            self.outputs.write(stamp, {table: exercise_csv(self.sheet, self.marks)})
        alike = self._alike()
        if not self.outputs.keep(stamp, report):
            from grader.reports.class_report import render_report

            page = render_report(self.book, self.name, self.marks, alike)
            self.outputs.write(stamp, {report: page})
        return stamp

    def _alike(self) -> list[Likeness]:
        """Decisions do not touch this, so the list is kept in a file of its own."""
        gradings = {mark.student: mark.grading.id for mark in self.marks}
        uploads = {mark.student: mark.identity.folder for mark in self.marks}
        stamp = digest(looks_digest(), self.sheet.basis, gradings, uploads)
        listing = f"{self.folder}staff/similar/pairs.json"
        if self.outputs.keep(stamp, listing):
            text = (self.book.folder / listing).read_bytes()
            alike = msgspec.json.decode(text, type=list[Likeness])
            if all(self.outputs.keep(pair.stamp, self.folder + pair.page) for pair in alike):
                return alike
        from grader.reports.pair_page import render_pair
        from grader.similarity.search import find_alike

        prints = {student: self.book.fingerprints(number) for student, number in gradings.items()}
        alike = []
        for pair in find_alike(prints, self.exercise):
            if pair.second and uploads[pair.first] == uploads[pair.second] != "":
                continue  # teammates
            sides = [gradings[student] for student in (pair.first, pair.second) if student]
            page = f"staff/similar/{digest(pair.first, pair.second)[:16]}.html"
            own = digest(looks_digest(), self.sheet.basis, sides, pair)
            if not self.outputs.keep(own, self.folder + page):
                first, *second = (self.book.record(side).cells for side in sides)
                content = render_pair(pair, self.exercise, first, second[0] if second else None)
                self.outputs.write(own, {self.folder + page: content.encode()})
            alike.append(Likeness(pair.first, pair.second, pair.likeness, page, own))
        self.outputs.write(stamp, {listing: msgspec.json.encode(alike)})
        return alike
