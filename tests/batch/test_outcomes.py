"""Everyone has an outcome, in the fixed layout."""

import os
import re
import shutil
import sys

import pytest
from classroom import CLASS, SCORES, Classroom, call
from support import write_files
from toy import FILES, RIGHT


def test_the_layout_and_what_each_file_holds(room):
    assert room.scores() == SCORES
    header, _, second, _ = (room.out / "grades.csv").read_text("utf-8-sig").splitlines()
    assert header == "student,name,status,score,max_score,total,mean,centre," + (
        "staff_change,days_late,notes"
    )
    assert second == "s002,,graded,6,9,3,0,3,0,0,"
    for folder, suffix in (("results", "json"), ("feedback", "html"), ("staff", "html")):
        names = {path.name for path in (room.out / folder).glob("*.*")}
        assert names == {f"{student}.{suffix}" for student in SCORES}
    assert room.result("s002")["tasks"][1]["diagnosis"]["id"] == "median"


def test_hidden_inputs_reach_staff_alone(room):
    texts = {name: re.sub(rb"<.*?>", b"", content) for name, content in room.files().items()}
    holders = {name for name, text in texts.items() if b"-1.5, 2" in text}
    assert holders == {"staff/s002.html", "staff/s003.html"}


def test_odd_submissions_and_a_roster_as_spreadsheets_save_it(tmp_path):
    files = {
        "007.py": RIGHT,
        "s002.py": "def total(values):\n    while True: pass\n",
        "s003.ipynb": "",
        "s004.py": FILES["exercises/toy/toy.py"],
        "stranger.py": RIGHT,
    }
    limit = {"exercises/toy/exercise.toml+": "[rules]\ncpu_seconds = 0.2\n"}
    room = Classroom(tmp_path, files, limit)
    roster = tmp_path / "roster.csv"
    people = ["007;Exämple, Zoë", "s002;=1+1", "", "s003;C", "s004;D", "0099;Absent Exämple"]
    roster.write_text("\r\n".join(["Autumn class;", "ID;Name", *people]), encoding="utf-8-sig")
    output = room.batch("--roster", roster)
    rows = room.rows()
    assert {student: (row["status"], row["score"]) for student, row in rows.items()} == {
        "007": ("graded", "9"),
        "s002": ("graded", "0"),
        "s003": ("unreadable", "0"),
        "s004": ("graded", "0"),
        "0099": ("missing", "0"),
        "stranger": ("graded", "9"),
    }
    assert (rows["007"]["name"], rows["s002"]["name"]) == ("Exämple, Zoë", "'=1+1")
    assert "untouched stub" in rows["s004"]["notes"]
    assert "stranger: Not on the roster." in output
    assert room.result("0099")["status"] == "missing"

    # Those who handed in before are not missing from a download that lacks them.
    (room.source / "007.py").unlink()
    room.batch("--roster", roster)
    assert room.scores() == {student: row["score"] for student, row in rows.items()}
    assert "0099" in room.decide("override", "Absent exämple", 5, "--reason", "Oral exam")


def test_a_broken_course_gives_blanks_and_exit_3_until_it_is_mended(room):
    checks = room.course / "solutions/toy/test_hidden.py"
    sound = checks.read_text()
    checks.write_text("import nowhere\n" + sound)
    assert re.search(r"test_hidden.py:1: ModuleNotFoundError", room.batch(expect=3))
    assert {(row["status"], row["score"]) for row in room.rows().values()} == {("grader fault", "")}
    assert room.result("s001")["score"] is None
    assert "nowhere" not in room.page("s001")

    checks.write_text(sound)
    write_files(room.source, {"s002.py": RIGHT})
    assert "s002: 6 -> 9" in room.batch()
    assert room.scores() == SCORES | {"s002": "9"}


def test_any_number_of_jobs_writes_the_same_files(room):
    expected = room.files()
    shutil.rmtree(room.out)
    room.batch("--jobs", 3)
    assert room.files() == expected


def test_a_second_exercise_loses_nothing_of_the_first(room):
    for part in ("exercises", "solutions"):
        shutil.copytree(room.course / part / "toy", room.course / part / "results")
    (room.course / "exercises/results/toy.py").rename(room.course / "exercises/results/results.py")
    room.decide("override", "s003", 7.5, "--reason", "Appeal")
    (room.out / "feedback" / "mine.txt").write_text("not the grader's")
    before = room.files()

    room.batch(exercises=["results"])
    after = room.files()
    assert all(after[f"toy/{name}"] == before[name] for name in before if "s00" in name)
    assert not (room.out / "results" / "s001.json").exists()
    assert "feedback/mine.txt" in after
    assert (room.scores("toy"), room.scores("results")) == (SCORES | {"s003": "7.5"}, SCORES)
    assert list(room.rows()["s003"].values()) == ["s003", "", "13.5", "18", "7.5", "6"]
    assert "--exercise" in room.decide("comment", "s001", "Good", expect=2)

    output = room.batch(exercises=["toy", "results"])
    assert "toy: 3 students" in output
    assert "0 graded now, 3 unchanged" in output
    assert room.scores()["s003"] == "13.5"


@pytest.mark.parametrize("name", ["grades.csv", "feedback/s001.html"])
def test_files_of_the_instructors_own_are_never_overwritten(tmp_path, name):
    room = Classroom(tmp_path)
    write_files(room.out, {name: "mine"})
    assert "would be overwritten" in room.batch(expect=2)
    assert room.files() == {name: b"mine"}


def test_wrong_calls_name_their_cause_and_change_nothing(room):
    before = room.files()
    assert "No exercise is called 'toi'" in room.batch(exercises=["toi"], expect=2)
    shutil.rmtree(room.source)
    room.source.mkdir()
    assert "no submissions" in room.batch(expect=2).lower()
    assert "has no gradebook.sqlite" in call("report", room.source, expect=2)
    room.source, source = room.out, room.source
    assert "must not be" in room.batch(expect=2)
    assert room.files() == before
    assert not any(source.iterdir())


def test_the_output_folder_may_lie_among_the_submissions(room):
    room.out = room.out.rename(room.source / "marks")
    room.batch()
    assert room.scores() == SCORES


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal")
def test_a_terminal_shows_a_progress_bar(tmp_path):
    room = Classroom(tmp_path, CLASS)
    ours, theirs = os.openpty()
    run = room.start(stderr=theirs, env={"TERM": "xterm"})
    output = run.communicate()[0]
    assert b"/3" in os.read(ours, 1 << 16)
    assert "Grading" not in output
    os.close(ours)
    os.close(theirs)
