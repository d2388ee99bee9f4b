"""The output folder: whose it is, which course it belongs to, and what becomes of damage."""

import os
import shutil
import stat
import subprocess
import sys

import pytest
from classroom import SCORES, call
from support import write_files
from toy import RIGHT

from grader.course import Course
from grader.errors import UsageError
from grader.gradebook import Gradebook
from grader.gradebook.courses import claim, find_course
from grader.locations import BUNDLED

posix = pytest.mark.skipif(os.name != "posix", reason="modes and a shell")


@pytest.mark.parametrize("size", [0, 100, 20_000])
def test_a_gradebook_that_was_cut_short_is_damaged_and_no_page_is_rewritten(room, size):
    room.decide("override", "s002", 8, "--reason", "Appeal")
    before = room.files()
    os.truncate(room.out / "gradebook.sqlite", size)
    for said in (room.batch(expect=2), room.regrade(expect=2), call("report", room.out, expect=2)):
        assert "damaged" in said
    (room.out / "gradebook.sqlite").unlink()
    assert "would be overwritten" in room.batch(expect=2)
    assert room.files() == before


def test_an_edit_that_keeps_a_files_size_and_date_is_undone(room):
    call("report", room.out)
    before = room.files()
    for name, old in (("grades.csv", b"graded,6"), ("results/s002.json", b'"score": 6')):
        status = (room.out / name).stat()
        (room.out / name).write_bytes(before[name].replace(old, old[:-1] + b"9"))
        os.utime(room.out / name, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert room.files() != before
    call("report", room.out)
    assert room.files() == before


def test_grades_csv_opens_in_excel_and_holds_no_control_character(term):
    term.batch("--roster", term.table("id,name\ns001,Zoë\x1b[2J\x07\u202e\n"))
    table = term.files()["grades.csv"].decode()
    assert table.startswith("\ufeffstudent,") and r"Zoë\x1b[2J\x07\u202e" in table


@posix
@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_changes_nothing(room, closing):
    write_files(room.source, {"s002.py": RIGHT + "#"})
    command = ["sh", "-c", f'"$@" {closing}', "sh", sys.executable, "-m", "grader"]
    run = subprocess.run(command + room.arguments(), capture_output=True, text=True)
    assert (run.returncode, run.stderr, room.scores()["s002"]) == (0, "", "9")


@pytest.mark.parametrize("words", [["caf\udce9"], ["Good", "--by", "Jos\udce9"]])
def test_text_that_is_not_utf8_is_refused_by_name(room, words):
    assert "is not UTF-8" in room.decide("comment", "s001", *words, expect=2)


def modes(folder):
    return {(p.is_dir(), stat.S_IMODE(p.stat().st_mode)) for p in (folder, *folder.rglob("*"))}


@posix
def test_everything_is_private_until_the_folder_is_shared_with_a_group(term):
    table = "Username,T Points Grade\ns001,\ns002,\ns003,\n"
    mask = os.umask(0)
    try:
        term.batch()
        term.export(table)
        with Gradebook.open(term.out):  # with SQLite's log
            assert modes(term.out) == {(True, 0o700), (False, 0o600)}

        os.umask(0o077)
        group = 4321 if os.geteuid() == 0 else os.getgroups()[-1]
        os.chown(term.out, -1, group)
        term.out.chmod(0o2770)
        call("report", term.out)
        term.download({"s004.py": RIGHT})
        with Gradebook.open(term.out):
            assert modes(term.out) == {(True, 0o2770), (False, 0o660)}
            assert {path.stat().st_gid for path in term.out.rglob("*")} == {group}
    finally:
        os.umask(mask)


@posix
def test_an_export_to_another_place_changes_no_folder_there(room, monkeypatch):
    room.root.chmod(0o755)
    monkeypatch.chdir(room.out)
    table = room.table("Username,T Points Grade\ns001,\ns002,\ns003,\n")
    call("export", ".", table, "--out", "../filled.csv")
    assert [p.stat().st_mode & 0o777 for p in (room.root, room.root / "filled.csv")] == [
        0o755,
        0o600,
    ]


def test_a_gradebook_knows_its_course_through_a_move_a_new_title_and_new_checks(term, monkeypatch):
    write_files(term.course, {"solutions/seed.txt": "one", "course.toml": 'title = "Autumn"'})
    assert "Course: Autumn" in term.batch()
    clone = shutil.move(term.course, term.root / "elsewhere" / "clone")
    write_files(clone, {"course.toml": 'title = "Spring"', "solutions/toy/notes.txt": ""})
    assert "Cannot find the course “Autumn”" in term.regrade(expect=2)
    with monkeypatch.context() as patch:
        patch.chdir(clone / "exercises")
        assert "Course: Spring" in term.regrade()
    assert "Spring" in (term.out / "index.html").read_text("utf-8")

    both = shutil.copytree(term.root, term.root.with_name(f"{term.root.name}-moved"))
    assert f"({both / 'elsewhere/clone'})" in call("regrade", both / "out")


def test_another_course_is_refused_until_it_is_told_to_take_over(term):
    write_files(term.course, {"solutions/seed.txt": "one"})
    term.batch()
    before = term.files()
    write_files(term.course, {"solutions/seed.txt": "two"})
    for said in (term.batch(expect=2), term.regrade("--course", term.course, expect=2)):
        assert "--change-course" in said
    assert term.files() == before
    assert "3 graded now" in term.regrade("--course", term.course, "--change-course")
    term.batch()
    assert term.scores() == SCORES


def test_the_bundled_course_and_each_new_one_are_different_courses(room, tmp_path):
    for name in ("one", "two"):
        call("init", tmp_path / name, "exercise3")
    courses = [Course(p) for p in (BUNDLED, tmp_path / "one", tmp_path / "two", room.course)]
    with Gradebook.edit(room.out) as book:
        for own in courses:
            claim(book, own, change=True)
            assert find_course(book).root == own.root
            for other in (course for course in courses if course is not own):
                with pytest.raises(UsageError, match="belongs to"):
                    claim(book, other, change=False)
