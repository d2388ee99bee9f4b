"""Doubt is never a zero: a mark that is not certain is held, and is not exported."""

import os

import pytest
from classroom import MEDIAN, call
from support import write_files
from toy import RIGHT

BOOSTED = RIGHT + "# xgboost\n"
CANVAS = "Student,ID,SIS User ID,Section,Toy (1)\nPoints Possible,,,,9\n"


def canvas(**cells):
    return CANVAS + "".join(f"{s},{n},{s},x,{c}\n" for n, (s, c) in enumerate(cells.items(), 1))


@pytest.fixture
def said(term, pool):
    pool.absent = {"xgboost", "torch"}
    return term.download({"a.py": BOOSTED, "b.py": BOOSTED + "# torch", "c.py": MEDIAN})


def test_a_held_mark_is_blank_everywhere_and_staff_are_told_what_to_install(term, said):
    row, result = term.rows()["a"], term.result("a")
    assert (row["status"], row["score"], result["score"]) == ("held", "", None)
    assert row["notes"] == "Held: Not installed: xgboost. The provisional mark is 6."
    assert "xgboost" in result["held"]
    assert "is not installed on the grading machine. Your mark is held" in term.page("a")
    assert "Install xgboost (for 2 students), torch (for 1 student)" in said
    assert "xgboost</code> (for 2 students)" in (term.out / "index.html").read_text("utf-8")
    said, cells = term.export(canvas(a="4", b="", c=""), expect=1)
    assert [cells[student] for student in "abc"] == ["4", "", "6"]
    assert "a (1): Held: Not installed: xgboost" in said


@pytest.mark.parametrize("command", ["batch", "regrade"])
def test_the_next_run_grades_held_students_again(term, said, pool, command):
    assert "2 graded now, 1 unchanged" in getattr(term, command)()
    pool.absent = set()
    assert "2 graded now, 1 unchanged" in getattr(term, command)()
    assert term.scores() == {"a": "9", "b": "9", "c": "6"}
    assert "0 graded now" in getattr(term, command)()


def test_staff_settle_a_hold_by_accepting_or_overriding(term, said):
    assert "is not held" in term.decide("accept", "c", expect=2)
    assert "no such flag" in term.decide("dismiss", "a", expect=2)
    term.decide("override", "a", 3, "--task", "mean", "--reason", "A task is not the total")
    assert term.scores()["a"] == ""
    term.decide("accept", "a")
    term.decide("override", "b", 8, "--reason", "Read it")
    assert "Install" not in term.regrade()
    assert (term.result("a")["held"], term.result("a")["score"]) == ("", 6)
    assert list(term.export(canvas(a="", b="", c=""))[1].values())[1:] == ["6", "8", "6"]
    term.download({"a.py": BOOSTED + "# more"})
    assert term.rows()["a"]["status"] == "held"


def test_timeouts_are_listed_for_staff(term, pool, monkeypatch):
    def submit(message, plain=pool.submit):
        done = plain(message)
        done.result().record.staff.timeouts = ["mean", "toy.py, line 3"]
        return done

    monkeypatch.setattr(pool, "submit", submit)
    assert "Ran out of time:\n    a: mean; a.py, line 3" in term.download({"a.py": MEDIAN})
    assert term.rows()["a"]["notes"] == "Ran out of time: mean; a.py, line 3"
    assert "mean; a.py, line 3" in (term.out / "index.html").read_text("utf-8")


def test_an_unmarked_written_answer_holds_the_export(term):
    term.download({"a.py": RIGHT, "b.py": RIGHT})
    term.decide("question", "Why", 9)
    term.decide("written", "a", "Why", 5)
    said, cells = term.export(canvas(a="", b="2"), expect=1)
    assert (cells["a"], cells["b"]) == ("7", "2")
    assert "b (2): Written answers to mark: Why" in said


@pytest.mark.parametrize(
    ("decision", "cell"),
    [
        (("comment", "b", "Where is it?"), "8"),
        (("extension", "b", "2026-10-30 12:00 UTC"), "8"),
        (("drop", "mean"), "8"),
        (("override", "b", 0, "--reason", "Withdrawn"), "0"),
    ],
)
def test_a_missing_student_keeps_the_platforms_mark_unless_staff_set_one(term, decision, cell):
    table = canvas(a="", b="8", c="")
    term.download({"a.py": RIGHT}, "--roster", term.table(table))
    term.decide("deadline", "2026-10-24 12:00 UTC")
    term.decide(*decision)
    cells = term.export(table)[1]
    assert (cells["b"], cells["c"]) == (cell, "0")


@pytest.mark.parametrize(("settle", "cell"), [(("merge", "hw", "b"), "6"), (("excuse", "hw"), "0")])
def test_nobody_is_zeroed_while_work_is_unplaced(term, settle, cell):
    table = canvas(a="", b="", c="")
    files = {"a.py": RIGHT, "c.pdf": "%PDF", "hw.py": MEDIAN}
    assert "will not be exported as 0" in term.download(files, "--roster", term.table(table))
    assert list(term.export(table, expect=1)[1].values())[1:] == ["9", "", ""]
    term.decide(*settle)
    assert list(term.export(table)[1].values())[1:] == ["9", cell, "0"]


def test_one_section_of_the_roster_can_be_exported(term):
    term.download({"a.py": RIGHT}, "--roster", term.table("id\na\nb\n"))
    assert term.export(canvas(b=""))[1]["b"] == "0"


def test_an_anonymous_canvas_download_is_refused_and_zeroes_nobody(term):
    files, table = {"anon_aB3dE_901_hw.py": RIGHT}, term.table(canvas(a="", b=""))
    assert "is anonymous" in term.download(files, "--roster", table, expect=2)
    assert not term.out.exists()
    term.download(files)
    assert "anonymous" in call("export", term.out, table, expect=2)
    term.download({"readme.md": ""}, "--roster", table)
    assert "anonymous" in call("export", term.out, table, expect=2)
    assert not (term.out / "upload").exists()


def test_a_library_that_is_really_absent_holds_a_mark_until_it_is_installed(room, monkeypatch):
    code = "import no_such_library\n" + RIGHT.replace("np.sum", "no_such_library.add")
    assert "Install no_such_library (for 1 student)" in room.download({"s001.py": code})
    assert (room.rows()["s001"]["status"], room.result("s001")["score"]) == ("held", None)
    site = write_files(room.root / "site-packages", {"no_such_library.py": "add = sum"})
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    assert "1 graded now" in room.regrade()
    assert room.scores()["s001"] == "9"


@pytest.mark.parametrize("command", ["batch", "regrade"])
def test_nothing_is_graded_without_the_courses_requirements(room, command):
    before = room.files()
    write_files(room.course, {"course.toml": 'requirements = ["no-such-library"]'})
    assert "pip install no-such-library" in getattr(room, command)(expect=3)
    assert room.files() == before


def test_an_archive_that_the_machine_cannot_open_holds_one_mark(term, monkeypatch, tmp_path):
    term.download({"a.py": MEDIAN, "b.py": MEDIAN})
    monkeypatch.setenv("LIBARCHIVE", str(tmp_path / "absent"))
    said = term.download({"a.7z": b"7z\xbc\xaf\x27\x1c" + bytes(99), "b.py": RIGHT})
    assert term.scores() == {"a": "", "b": "9"}
    assert "a.7z could not be opened" in said
    assert term.export(canvas(a="4", b=""), expect=1)[1]["a"] == "4"
    term.download({"a.py": RIGHT})
    assert term.scores() == {"a": "9", "b": "9"}
