"""Decisions for a whole term, and sheets that meet other decisions."""

import os
import shutil

import pytest
from classroom import CLASS, CUBES, MEDIAN, SCORES, Classroom, call
from toy import RIGHT

from grader.gradebook import Gradebook

ROSTER = "id,name\ns001,Ada Alpha\ns002,Bo Beta\ns003,Cy Gamma\ns004,Di Delta\n"
HEAD = "decision,student,item,value,comment\n"


@pytest.fixture
def term(term):
    """s001 has 9, s002 lost `mean`, s003 lost `centre`, and s004 is missing."""
    term.batch("--roster", term.table(ROSTER, "roster.csv"))
    return term


def marks(room):
    return [f"{row['score']}/{row['max_score']}" for row in room.rows().values()]


def add_exercise(room, name):
    for part in ("exercises", "solutions"):
        shutil.copytree(room.course / part / "toy", room.course / part / name)
    room.batch("--roster", room.root / "roster.csv", exercises=["toy", name])


@pytest.mark.parametrize(
    ("decision", "expected"),
    [
        (("drop", "mean"), ["6/6", "6/6", "3/6", "0/6"]),
        (("weight", "Mean", 1), ["7/7", "6/7", "4/7", "0/7"]),
        (("credit", "mean"), ["9/9", "9/9", "6/9", "0/9"]),
        (("bonus", "Alpha, Ada", "1.5"), ["10.5/9", "6/9", "6/9", "0/9"]),
        (("bonus", "everyone", 1), ["10/9", "7/9", "7/9", "0/9"]),
        (("excuse", "s004"), ["9/9", "6/9", "6/9", "/9"]),
    ],
)
def test_each_changes_the_marks_until_it_is_cleared(term, decision, expected):
    before = term.files()["grades.csv"]
    term.decide(*decision)
    assert marks(term) == expected
    result = term.result("s003")
    changes = [task["score"] for task in result["tasks"]] + [
        d["change"] for d in result["decisions"]
    ]
    assert sum(changes) == result["score"]
    term.decide(*decision[:2], "clear")
    assert term.files()["grades.csv"] == before


def test_of_two_decisions_on_a_task_the_later_holds_and_a_weight_scales_it(term):
    term.decide("override", "s002", 1, "--task", "mean", "--reason", "Part")
    term.decide("credit", "mean")
    assert term.scores()["s002"] == "9"
    term.decide("override", "s002", 1, "--task", "mean", "--reason", "Part")
    term.decide("drop", "mean")
    term.decide("weight", "mean", 6)
    assert marks(term)[1] == "8/12"
    assert "above the maximum, 12" in term.decide("override", "s002", 13, "--reason", "r", expect=2)


def test_an_overridden_total_is_questioned_when_the_maximum_changes(term):
    table = "Username,T Points Grade\ns002,\ns003,\n"
    for student, points in (("s002", 8), ("s003", 5)):
        term.decide("override", student, points, "--reason", "Appeal")
    term.decide("drop", "mean")
    assert "was entered when the maximum was 9" in term.rows()["s003"]["notes"]
    assert term.export(table, expect=1)[1] == {"s002": "", "s003": "5"}
    for student in ("s002", "s003"):
        term.decide("override", student, 5, "--reason", "Appeal")
    assert term.export(table)[1] == {"s002": "5", "s003": "5"}
    assert term.rows()["s003"]["notes"] == ""


def test_an_excuse_leaves_the_exercise_out_of_the_total_and_the_export(term):
    add_exercise(term, "second")
    term.decide("excuse", "s002", "--exercise", "toy", "--reason", "Ill")
    assert list(term.rows()["s002"].values())[2:] == ["6", "9", "excused", "6"]
    assert "Excused" in term.page("s002", "toy/feedback")
    table = "Student,ID,SIS User ID,Section,Toy (1)\nPoints Possible,,,,18\nB,2,s002,x,\n"
    assert term.export(table, "--exercise", "toy")[1]["B"] == "EX"
    assert term.export(table, "--exercise", "toy", "--exercise", "second", "--column", "Toy")[
        1
    ] == {
        "Points Possible": "18",
        "B": "12",
    }


def test_a_merge_joins_attempts_and_decisions_and_can_be_undone(term):
    term.download({"homework.py": CUBES})
    term.decide("bonus", "homework", 1)
    before = term.scores()
    term.decide("merge", "homework", "Di Delta")
    assert term.scores() == SCORES | {"s004": "7"}
    assert (term.rows()["s004"]["notes"], term.result("s004")["student"]) == ("", "s004")
    assert not (term.out / "feedback/homework.html").exists()
    assert "one student already" in term.decide("merge", "s004", "homework", expect=2)
    term.download({"homework.py": RIGHT})
    assert term.scores() == SCORES | {"s004": "10"}
    term.decide("merge", "homework", "clear")
    assert term.scores() == before | {"homework": "10"}


def test_a_dismissed_flag_returns_when_the_work_changes(term):
    term.download({"stranger.py": MEDIAN})
    assert "no such flag" in term.decide("dismiss", "s001", expect=2)
    term.decide("dismiss", "stranger", "--flag", "confirm")
    assert "Not on the roster" not in term.batch() + (term.out / "index.html").read_text("utf-8")
    assert "stranger: Not on the roster" in term.download({"stranger.py": RIGHT})


def test_the_wrong_exercise_can_be_removed_and_brought_back(term):
    term.decide("override", "s002", 8, "--reason", "Appeal")
    add_exercise(term, "wrong")
    assert term.rows()["s002"]["max_score"] == "18"
    call("remove", term.out, "wrong")
    assert marks(term) == ["9/9", "8/9", "6/9", "0/9"]
    assert not (term.out / "wrong").exists()
    assert "wrong" not in term.regrade().replace(str(term.root), "")
    call("remove", term.out, "toy")
    term.batch()
    assert term.scores() == SCORES | {"s002": "8"}


def test_erasing_leaves_no_byte_of_a_student_and_everything_of_the_others(term):
    secret = RIGHT + "# a remark of their own\n"
    term.download(CLASS | {"s002.py": secret, "s002 (1).py": CUBES})
    term.decide("merge", "s002 (1)", "s002")
    add_exercise(term, "second")
    term.decide("comment", "s002", "Private matter", "--exercise", "toy")
    call("export", term.out, term.table("Username,Toy Points Grade\ns002,\n"), "--exercise", "toy")
    assert "add --yes" in call("erase", term.out, "Bo Beta", expect=2)
    assert "s002" in term.scores()

    call("erase", term.out, "Bo Beta", "--yes")
    for path in filter(lambda path: path.is_file(), term.out.rglob("*")):
        for word in (b"s002", b"Beta", b"Private matter"):
            assert word not in path.read_bytes() + path.name.encode(), path
    with Gradebook.open(term.out) as book:
        numbers = book.database.execute("SELECT id FROM contents").fetchall()
        kept = {book.contents.read(number).decode() for (number,) in numbers}
        records = book.database.execute("SELECT id FROM records").fetchall()
        assert not any("a remark" in str(book.records.record(number)) for (number,) in records)
    assert {secret, MEDIAN}.isdisjoint(kept) and {RIGHT, CUBES} <= kept
    term.regrade()
    assert term.scores() == {"s001": "18", "s003": "12", "s004": "0"}


def test_a_sheet_imported_again_does_not_undo_a_newer_decision(term):
    sheet = term.table(HEAD + "override,s002,,7,Marked\nbonus,s003,,1,\n")
    term.decide("import", sheet)
    assert "This replaces “override: 7" in term.decide("override", "s002", 8, "--reason", "Appeal")
    term.decide("bonus", "s003", "clear")
    said = term.decide("import", sheet)
    assert "NOT entered: 2" in said and "stands, not “override: 7 (Marked)”" in said
    assert term.scores() == SCORES | {"s002": "8", "s004": "0"}
    term.decide("import", sheet, "--overrule")
    assert marks(term)[1:3] == ["7/9", "7/9"]


def test_an_older_copy_of_a_sheet_conflicts_and_overrule_always_wins(term):
    def enter(points, *options, saved, expect=0):
        sheet = term.table(HEAD + f"override,s002,,{points},r\n")
        os.utime(sheet, (saved, saved))
        return term.decide("import", sheet, *options, expect=expect)

    enter(8, saved=2000)
    assert "another version of this file" in enter(7, saved=1000, expect=2)
    assert "is now “override: 7" in enter(7, saved=3000)
    enter(8, saved=4000, expect=2)
    enter(8, "--overrule", saved=2000)
    assert term.scores()["s002"] == "8"


def test_overrule_also_wins_over_a_later_credit(term):
    sheet = term.table(HEAD + "override,s002,mean,1,r\n")
    term.decide("import", sheet)
    term.decide("credit", "mean")
    assert "NOT entered: 1" in term.decide("import", sheet)
    term.decide("import", sheet, "--overrule")
    assert term.scores()["s002"] == "7"


@pytest.mark.parametrize(("cleared", "score"), [("stray", "10"), ("s002", "11")])
def test_a_merge_refuses_decisions_that_clash(term, cleared, score):
    term.download({"stray.py": RIGHT})
    term.decide("bonus", "s002", 1)
    term.decide("bonus", "stray", 2)
    said = term.decide("merge", "stray", "s002", expect=2)
    assert "stray has “bonus: 2” and s002 has “bonus: 1”" in said
    term.decide("bonus", cleared, "clear")
    term.decide("merge", "stray", "s002")
    assert term.scores()["s002"] == score
    assert "moved" not in term.regrade()
    term.decide("bonus", "s002", "clear")
    assert term.scores()["s002"] == "9"


@pytest.mark.parametrize("how", ["prune", "remove", "remove and grade again"])
def test_erasing_reaches_a_merged_id_that_was_set_aside(term, how):
    term.download({"quaxley.py": CUBES})
    term.decide("merge", "quaxley", "s004")
    if how != "prune":
        call("remove", term.out, "toy")
    if how != "remove":
        term.download(CLASS, "--prune")
    call("erase", term.out, "s004", "--yes")
    stored = (term.out / "gradebook.sqlite").read_bytes()
    assert [word for word in (b"quaxley", b"s004", b"s003") if word in stored] == [b"s003"]


def test_two_assistants_conflict_but_each_may_correct_their_own_sheet(term):
    term.decide("import", term.table(HEAD + "override,s002,,6.5,A\n", "a.csv"), "--by", "ta1")
    term.decide("import", term.table(HEAD + "override,s002,,7,A\n", "a.csv"), "--by", "ta1")
    other = term.table(HEAD + "override,s002,,5,B\nbonus,s001,,1,\n", "b.csv")
    said = term.decide("import", other, "--by", "ta2", expect=2)
    assert "b.csv:2: This conflicts with “override: 7 (A)”, by ta1" in said
    assert marks(term)[:2] == ["9/9", "7/9"]
    term.decide("import", other, "--by", "ta2", "--overrule")
    term.decide("import", term.root / "a.csv", "--by", "ta1")
    assert marks(term)[:2] == ["10/9", "5/9"]


def test_a_sheet_takes_the_decisions_of_a_term(term):
    term.download({"x.py": RIGHT})
    rows = "override,x,,5,Late\nmerge,x,,s004,\ndrop,,mean,,\nexcuse,s001,,yes,\ncredit,,centre,,\n"
    assert "5 entered" in term.decide("import", term.table(HEAD + rows))
    assert marks(term) == ["/6", "6/6", "6/6", "5/6"]
    assert "0 entered, 5 already" in term.decide("import", term.root / "table.csv")


@pytest.mark.parametrize(
    ("title", "cell", "harmless"),
    [
        ("Marked by", "ta1", True),
        ("Section", "B", True),
        ("Partner", "Cy Gamma", True),
        ("part", "2", False),
        ("Task name", "the second", False),
        ("where", "Mean", False),
        ("notes", "centre", False),
        ("", "center", False),
        ("which", "Q2", False),
        ("mean", "x", False),
    ],
)
def test_an_extra_column_is_passed_over_unless_it_may_name_a_task(term, title, cell, harmless):
    sheet = term.table(f"decision,student,{title},value,reason\noverride,s002,{cell},1,r\n")
    assert title in term.decide("import", sheet, expect=0 if harmless else 2)
    assert term.scores()["s002"] == ("1" if harmless else "6")


def test_erasing_reaches_a_former_id_and_a_student_who_is_no_longer_reported(pool, tmp_path):
    room = Classroom(tmp_path / "other", {"41-88 - Ann Ash - Oct 24, 2026 905 AM/toy.py": RIGHT})
    room.batch("--roster", room.table("id,name\nn701,Ann Ash\nn702,Bo Bell\nn703,Cy Cox\n"))
    room.decide("comment", "n702", "Private matter")
    late = {"42-88 - Bo Bell - Oct 27, 2026 905 AM/toy.py": MEDIAN}
    room.download(late, "--roster", room.table("id,name\nn701,Ann Ash\nn702,Bo Bell\n"))
    for student in ("42", "n703"):
        call("erase", room.out, student, "--yes")
    stored = (room.out / "gradebook.sqlite").read_bytes()
    assert [w for w in (b"n701", b"n702", b"n703", b"Bell", b"Private") if w in stored] == [b"n701"]
