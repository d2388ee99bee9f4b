"""Brings every file in the output folder up to date with the gradebook. It never grades."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import msgspec

from grader.course import Course, Exercise
from grader.digest import digest, pages_digest
from grader.files import write_tree
from grader.gradebook.arithmetic import Mark
from grader.gradebook.book import Gradebook
from grader.gradebook.layout import exercise_folder, student_files
from grader.gradebook.marks import current_marks
from grader.gradebook.outputs import Outputs
from grader.reports.insights import Likeness


def publish(book: Gradebook, outputs: Outputs) -> dict[str, list[Mark]]:
    """Returns each exercise's marks."""
    infos = book.exercises()
    marks, stamps = {}, []
    for name in infos:
        marks[name] = current_marks(book, name)
        with ExercisePages(book, outputs, name) as pages:
            stamps.append(pages.write_class(marks[name]))
    if len(infos) > 1 and not outputs.keep(digest(stamps), "grades.csv", "index.html"):
        from grader.reports.class_report import render_overview
        from grader.reports.grades_csv import course_csv

        files = {"grades.csv": course_csv(marks), "index.html": render_overview(infos, marks)}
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

    def write_student(self, mark: Mark) -> None:
        """Their Result, their page, and the staff's view of it."""
        paths = student_files(self.folder, mark.student)
        stamp = digest(
            pages_digest(), mark.grading.id, mark.score, mark.max_score, mark.adjustments
        )
        if self.outputs.keep(stamp, *paths):
            return
        from grader.reports.page import render_page

        record = self.book.record(mark.grading.id)
        result = record.result
        if result.score is None and mark.score is not None:
            result.message = "The grader could not mark this, so staff have set the mark."
        result.score, result.max_score = mark.score, mark.max_score
        result.decisions = mark.adjustments
        pages = (render_page(record, self.exercise, staff=s).encode() for s in (False, True))
        self.outputs.write(stamp, dict(zip(paths, (result.to_json(), *pages), strict=True)))

    def write_class(self, marks: list[Mark]) -> str:
        """Returns a stamp of all that the class's own files show."""
        for mark in marks:
            self.write_student(mark)
        rows = [
            (m.identity, m.enrolment.remarks, m.enrolment.absent, m.grading.id)
            + (m.score, m.adjustments, m.concerns, m.untimed)
            for m in marks
        ]
        stamp = digest(pages_digest(), self.info, rows, self.book.decisions(self.name))
        table, report = f"{self.folder}grades.csv", f"{self.folder}index.html"
        if not self.outputs.keep(stamp, table):
            from grader.reports.grades_csv import exercise_csv

            self.outputs.write(stamp, {table: exercise_csv(self.info, marks)})
        alike = self._alike(marks)
        if not self.outputs.keep(stamp, report):
            from grader.reports.class_report import render_report

            page = render_report(self.book, self.name, marks, alike)
            self.outputs.write(stamp, {report: page})
        return stamp

    def _alike(self, marks: list[Mark]) -> list[Likeness]:
        """Decisions do not touch this, so the list is kept in a file of its own."""
        gradings = {mark.student: mark.grading.id for mark in marks}
        uploads = {mark.student: mark.identity.folder for mark in marks}
        stamp = digest(pages_digest(), self.info.basis, gradings, uploads)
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
            own = digest(pages_digest(), self.info.basis, sides, pair)
            if not self.outputs.keep(own, self.folder + page):
                first, *second = (self.book.record(side).cells for side in sides)
                content = render_pair(pair, self.exercise, first, second[0] if second else None)
                self.outputs.write(own, {self.folder + page: content.encode()})
            alike.append(Likeness(pair.first, pair.second, pair.likeness, page, own))
        self.outputs.write(stamp, {listing: msgspec.json.encode(alike)})
        return alike
