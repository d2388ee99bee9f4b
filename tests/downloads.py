"""Generated downloads and gradebooks, laid out as each platform's published format has them."""

import csv
import io
import tarfile
import unicodedata
import zipfile
from dataclasses import dataclass, field
from datetime import datetime

from support import notebook_of

NAMES = [
    ("Zoë", "Exämple"),
    ("小明", "例"),
    ("Sam", "Twin"),
    ("Sam", "Twin"),
    ("Anne-Test", "O'Sample"),
    ("Тест", "Пример"),
]
EARLY, LATE = datetime(2026, 9, 30, 21, 5), datetime(2026, 10, 3, 9, 5)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tar_of(files, mode="w:gz"):
    """A key may be a TarInfo, for a link."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name) if isinstance(name, str) else name
            info.size = len(as_bytes(content))
            archive.addfile(info, io.BytesIO(as_bytes(content)))
    return packed.getvalue()


@dataclass
class Student:
    number: int
    first: str
    last: str
    answer: str  # "right", "wrong", "unreadable" or "absent"
    files: dict = field(default_factory=dict)
    earlier: dict = field(default_factory=dict)

    def __post_init__(self):
        self.name = f"{self.first} {self.last}"
        self.internal = 4000 + self.number
        self.sid = f"00{700 + self.number}"
        self.username = f"s_{self.number:03}"
        self.email = f"{self.username}@example.edu"

    @property
    def attempts(self):
        return [
            (time, files) for time, files in ((EARLY, self.earlier), (LATE, self.files)) if files
        ]


def messy_class(size, exercise, right, wrong, stub):
    """Every tenth student hands in the same kind of mess."""
    py, ipynb = f"{exercise}.py", f"{exercise}.ipynb"
    litter = {f"__MACOSX/hw/._{py}": b"\0\5", f"hw/.ipynb_checkpoints/{py}": right, ".DS_Store": ""}
    kinds = [
        ("right", {py: stub, f"{exercise} (1).ipynb": notebook_of("%matplotlib inline", right)}),
        ("wrong", {"作业 final.zip": zip_of({f"hw/{py}": wrong} | litter)}),
        ("right", {f"{exercise}-2.py": right, "report.pdf": b"%PDF-1.7"}),
        ("wrong", {f"{ipynb}.json": notebook_of(wrong)}),
        ("right", {"work.tar.gz": tar_of({"a/inner.zip": zip_of({"b/my answer.py": right})})}),
        ("unreadable", {"hw.zip": zip_of({f"../{py}": right})}),
        ("absent", {}),
        ("right", {"main.py": "from helpers import *\n" + right, "helpers.py": "ONE = 1\n"}),
        ("unreadable", {ipynb: notebook_of(right)[:-40]}),
        ("wrong", {py: wrong.replace("\n", "\r\n").encode("utf-8-sig")}),
    ]
    students = []
    for number in range(size):
        first, last = NAMES[number] if number < len(NAMES) else ("Test", f"Number{number}")
        answer, files = kinds[number % len(kinds)]
        earlier = {py: right if answer == "wrong" else wrong} if number % 10 in (0, 9) else {}
        students.append(Student(number, first, last, answer, files, earlier))
    return students


def canvas(students):
    files = {}
    for s in students:
        name = "".join(filter(str.isalnum, s.last + s.first)).lower()
        late = "_LATE" * (s.number % 4 == 1)
        for index, (file, content) in enumerate(s.files.items()):
            files[f"{name}{late}_{s.internal}_{88000 + 9 * s.number + index}_{file}"] = content
    return files


def moodle(students, joint="/"):
    return {
        f"{s.name}_{s.internal}_assignsubmission_file{joint}{file}": content
        for s in students
        for file, content in s.files.items()
    }


def blackboard(students):
    files = {}
    for s in students:
        for time, own in s.attempts:
            start = f"Home_work 1_{s.username}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
            receipt = f"Name: {s.name} ({s.username})\r\nAssignment: Home_work 1\r\n\r\nFiles:\r\n"
            for file, content in own.items():
                stored = f"{start}_{file.encode('ascii', 'replace').decode().replace('?', 'e4')}"
                receipt += f"\tOriginal filename: {file}\r\n\tFilename: {stored}\r\n\r\n"
                files[stored] = content
            files[f"{start}.txt"] = receipt
    return files


def brightspace(students, joint="/"):
    files = {"index.html": "<html></html>"}
    for s in students:
        for time, own in s.attempts:
            when = f"{time:%b} {time.day}, {time.year} {time.hour % 12}{time:%M %p}"
            for file, content in own.items():
                files[f"{s.internal}-88213 - {s.name} - {when}{joint}{file}"] = content
    return files


def gradescope(students):
    files, metadata = {}, "---\n"
    for s in (s for s in students if s.files):
        folder = f"submission_{s.internal}"
        metadata += f"{folder}:\n  :submitters:\n  - :name: {s.name}\n    :sid: '{s.sid}'\n"
        metadata += (
            f"    :email: {s.email}\n  :created_at: {LATE}.424232000 -07:00\n  :score: 0.0\n"
        )
        files |= {f"{folder}/{file}": content for file, content in s.files.items()}
    files["submission_metadata.yml"] = metadata
    return {f"assignment_5512_export/{name}": content for name, content in files.items()}


def repositories(students):
    files = {}
    for s in (s for s in students if s.files):
        own = s.files | {".git/HEAD": f"{s.number:040x}\n", "result.json": "{}"}
        root = f"ml-hw-1_submissions_2026_10_03_T_09_05_00/ml-hw-1-{s.username}"
        files |= {f"{root}/{file}": content for file, content in own.items()}
    return files


def repacked_on_a_mac(files):
    wrapped = {unicodedata.normalize("NFD", f"Week 3/{name}"): c for name, c in files.items()}
    return wrapped | {"__MACOSX/._Week 3": b"\0\5", "Week 3/.DS_Store": b"\0"}


def table_of(rows, encoding="utf-8", **style):
    text = io.StringIO()
    csv.writer(text, **style).writerows(rows)
    return text.getvalue().encode(encoding)


def workbook_of(sheets):
    """A cell may be given as (value, format)."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for line, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                value, style = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.cell(line, column, value).number_format = style
    book.save(packed := io.BytesIO())
    return packed.getvalue()


def canvas_gradebook(students, title, mark):
    """`mark` gives a student's cell. Each platform's column is out of 18."""
    ids = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [
        [*ids, "Quiz (5511)", f"{title} (5512)", "Final Score"],
        ["", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "5.00", "18.00", "(read only)"],
    ]
    for s in students:
        own = [f"{s.last}, {s.first}", s.internal, s.sid, s.username, "A"]
        rows.append([*own, "4.50", mark(s), "90.00"])
    return table_of(rows, lineterminator="\n")


def moodle_worksheet(students, title, mark):
    titles = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
    rows = [[*titles, "Grade can be changed", "Last modified (grade)", "Feedback comments"]]
    for s in students:
        own = [f"Participant {s.internal}", s.name, s.email, "Submitted for grading"]
        rows.append([*own, mark(s), "18.00", "Yes", "-", 'Said "good",\nthen left'])
    return table_of(rows, "utf-8-sig")


def blackboard_gradebook(students, title, mark):
    titles = ["Last Name", "First Name", "Username", "Student ID", "Availability"]
    titles += ["Total [Total Pts: up to 23 Score] |11", "Quiz [Total Pts: 5 Score] |12"]
    rows = [[*titles, "Home_work 1 [Total Pts: 18 Score] |13"]]
    rows += [[s.last, s.first, s.username, s.sid, "Yes", "4", "4", mark(s)] for s in students]
    return table_of(rows, "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL)


def brightspace_gradebook(students, title, mark):
    column = f"{title} Points Grade <Numeric MaxPoints:18 Weight:10>"
    rows = [
        ["OrgDefinedId", "Username", "Last Name", "First Name", column, "End-of-Line Indicator"]
    ]
    rows += [[f"#{s.sid}", f"#{s.username}", s.last, s.first, mark(s), "#"] for s in students]
    return table_of(rows, "utf-8-sig")
