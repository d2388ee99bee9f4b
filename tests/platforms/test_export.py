import csv
import io
import zipfile

import downloads
import pytest
from classroom import MEDIAN, Classroom, call
from downloads import workbook_of, zip_of
from support import write_files
from toy import FILES, RIGHT, toy_course

CLASS = downloads.messy_class(10, "toy", RIGHT, MEDIAN, FILES["exercises/toy/toy.py"])
OUT_OF_18 = {"right": "18", "wrong": "12", "unreadable": "0", "absent": "0"}
JOURNEYS = {
    "Canvas": (downloads.canvas, downloads.canvas_gradebook),
    "Moodle": (downloads.moodle, downloads.moodle_worksheet),
    "Blackboard": (downloads.blackboard, downloads.blackboard_gradebook),
    "Brightspace": (downloads.brightspace, downloads.brightspace_gradebook),
    "Gradescope": (downloads.gradescope, downloads.canvas_gradebook),
    "repositories": (downloads.repositories, downloads.canvas_gradebook),
}


@pytest.mark.parametrize("platform", JOURNEYS)
def test_from_the_download_to_the_upload(tmp_path, platform):
    layout, gradebook = JOURNEYS[platform]
    given = {"d.zip": zip_of(layout(CLASS)), "g.csv": gradebook(CLASS, "Toy", lambda s: "")}
    source, table, out = (
        write_files(tmp_path, given) / "d.zip",
        tmp_path / "g.csv",
        tmp_path / "out",
    )
    course = toy_course(tmp_path / "course").root
    call("batch", "toy", source, "--roster", table, "--out", out, "--course", course, "--jobs", 1)
    # Brightspace's download has nothing but the name to tell two students of one name apart.
    twins = platform == "Brightspace"
    said = call("export", out, table, expect=int(twins))
    unsure = {s.number for s in CLASS if twins and (s.last == "Twin" or not s.files)}
    marks = {s.number: "" if s.number in unsure else OUT_OF_18[s.answer] for s in CLASS}
    assert (out / "upload/g.csv").read_bytes() == gradebook(CLASS, "Toy", lambda s: marks[s.number])
    assert ("NOT exported" in said) == twins
    assert table.read_bytes() == given["g.csv"]
    if twins:
        for twin in (s for s in CLASS if s.last == "Twin"):
            call("decide", "merge", out, twin.internal, twin.sid)
        call("export", out, table)
        whole = gradebook(CLASS, "Toy", lambda s: OUT_OF_18[s.answer])
        assert (out / "upload/g.csv").read_bytes() == whole
    assert (out / "upload/moodle-feedback.zip").exists() == (platform == "Moodle")
    if platform == "Moodle":
        with zipfile.ZipFile(out / "upload/moodle-feedback.zip") as packed:
            assert {name: packed.read(name) for name in packed.namelist()} == {
                f"{s.name}_{s.internal}_assignsubmission_file/toy-feedback.html": (
                    out / f"feedback/{s.internal}.html"
                ).read_bytes()
                for s in CLASS
                if s.files
            }


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """In `toy`, a has 9 of 9, b has 6, c is missing and f met a fault. `twin` is a copy of it."""
    fault = '''
        @points("total", 0)
        def test_fault(student):
            """A check that is itself at fault for one answer"""
            if student.total(np.array([777.0])) == 1:
                return partial_credit(7, "impossible")
    '''
    twin = {name.replace("toy", "twin"): content for name, content in FILES.items()}
    twin["exercises/twin/exercise.toml"] = FILES["exercises/toy/exercise.toml"].replace("Toy", "2")
    cued = RIGHT + "\ndef total(v):\n    return 1 if v[0] == 777 else float(np.sum(v))\n"
    files = {"a.py": RIGHT, "b.py": MEDIAN, "c/notes.txt": "", "f.py": cued}
    room = Classroom(
        tmp_path_factory.mktemp("room"), files, twin | {"solutions/toy/test_hidden.py+": fault}
    )
    room.batch(exercises=("toy", "twin"), expect=3)
    return room


@pytest.fixture
def export(room, tmp_path):
    def export(text, *options, expect=1):
        """The class has a fault, or work that the table lacks, so no export is whole."""
        write_files(tmp_path, {"in.csv": text.encode()})
        out = tmp_path / "out.csv"
        said = call("export", room.out, tmp_path / "in.csv", "--out", out, *options, expect=expect)
        assert out.exists() == (expect != 2)
        return said, out.exists() and out.read_bytes().decode()

    return export


TOY = ("--exercise", "toy")
CANVAS = "Student;ID;SIS Login ID;Section;{}\n    Points Possible;;;;{}\n"


def test_scaling_decimal_commas_faults_and_cells_that_stay(export):
    text = CANVAS.format("Quiz (1);Toy (2)", "5,00;10,00")
    text += '"A";1;a;=x; 4,50;{}\nB;2;b;x;;{}\nC;3;c;x;;3,00\nF;4;f;x;;{}\nG;5;g;x;1;2,00'
    said, filled = export(text.format("EX", "1,00", "0"), *TOY)
    assert filled == text.format("EX", "6,6667", "0")
    assert "left as they were:\n    F (4): Grader fault" in said
    assert "nothing was graded:\n    G (5)" in said
    assert "B (2): 1,00 -> 6,6667" in said


def test_those_who_are_not_in_the_file_are_listed(export):
    said, filled = export("Username,X Points Grade,End-of-Line Indicator\n#B,,#\n", *TOY)
    assert filled.endswith("#B,6,#\n")
    assert "merge`):\n    a\n    c\n    f\n" in said
    assert "not scaled" in said


def test_each_exercise_goes_to_its_own_column(export):
    text = CANVAS.format("Twin (1);Toy (2)", "3;90") + "B;2;b;x;"
    assert export(text + ";")[1] == text + "2;60"


def test_exercises_add_up_only_when_asked(export):
    text = CANVAS.format("Week 3 (1)", "36") + "B;2;b;x;{}\nF;4;f;x;\n"
    assert "Name one with --exercise" in export(text.format(""), expect=2)[0]
    assert export(text.format(""), *TOY, "--exercise", "twin")[1] == text.format("24")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (CANVAS.format("A (1);B (2)", "1;1"), (), "--column: 'A (1)', 'B (2)'"),
        (CANVAS.format("Exercise 4 (1)", "1"), (), "Which column"),
        (CANVAS.format("A (1);A (2)", "1;1"), ("--column", "A"), "several columns"),
        (CANVAS.format("A (1)", "1"), ("--column", "ID"), "no column for marks"),
        (CANVAS.format("A (1)", "1") + "Z;9;z;x;\n", (), "No row"),
        ('Username,"A [Total Pts: 1,000 Score] |1"\nb,\n', (), "--out-of"),
        ("Username,A [Total Pts: 10 Letter] |1\nb,\n", (), "--out-of"),
    ],
)
def test_nothing_is_written_on_a_guess(export, text, options, cause):
    assert cause in export(text, *TOY, *options, expect=2)[0]


@pytest.mark.parametrize(
    ("text", "options", "mark"),
    [
        (CANVAS.format("A (1);A (2)", "1;3") + "B;2;b;x;;{}", ("--column", "a (2)"), "2"),
        ("ID,SIS Login ID,Student,A (1)\n,,Points Possible,3\n2,b,B,{}", (), "2"),
        ("username,a points grade <numeric maxpoints:3>\nb,{}", (), "2"),
        ("id,mark\nb,{}", ("--column", "Mark", "--out-of", "1.5"), "1"),
        ("ID number,Assignment: A (Real),Course total (Real)\nb,{},-", (), "6"),
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung\n"
            'Teilnehmer/in7,B,b@x.example,,{},"1,50"',
            (),
            "1",
        ),
    ],
)
def test_other_tables(export, text, options, mark):
    assert export(text.format(""), *TOY, *options)[1] == text.format(mark)


def test_a_workbook_goes_back_as_csv(room, tmp_path):
    rows = [["Username", "A [Total Pts: 100 Percentage] |1"], ["a"], ["b", 5]]
    book = write_files(tmp_path, {"g.xlsx": workbook_of({"Grades": rows})}) / "g.xlsx"
    call("export", room.out, book, *TOY, expect=1)
    filled = io.StringIO((room.out / "upload/g.csv").read_text("utf-8-sig"))
    assert list(csv.reader(filled))[1:] == [["a", "100"], ["b", "66.6667"]]
    assert "as CSV" in call("export", room.out, book, *TOY, "--out", book, expect=2)


def test_a_decision_is_exported(tmp_path):
    room = Classroom(tmp_path, downloads.moodle(CLASS[9:], joint="_"))
    room.batch()
    room.decide("override", "4009", "7.5", "--reason", "Discussed.")
    write_files(tmp_path, {"w.csv": downloads.moodle_worksheet(CLASS[9:], "", lambda s: "")})
    call("export", room.out, tmp_path / "w.csv")
    assert ",15,18.00," in (room.out / "upload/w.csv").read_text("utf-8")
    call("export", room.out, "--out", tmp_path / "f.zip")
    with zipfile.ZipFile(tmp_path / "f.zip") as packed:
        page = packed.read("Test Number9_4009_assignsubmission_file_/toy-feedback.html")
    assert b"Discussed." in page
