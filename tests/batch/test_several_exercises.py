"""One person across exercises that know them by different ids."""

import shutil

import pytest
from classroom import MEDIAN, call
from toy import RIGHT

BOTH = ("--exercise", "toy", "--exercise", "second", "--column", "mark")
SECOND = {"exercises": ["second"]}


@pytest.fixture
def term(term):
    for part in ("exercises", "solutions"):
        shutil.copytree(term.course / part / "toy", term.course / part / "second")
    return term


def totals(room):
    return {student: (row["name"], row["score"]) for student, row in room.rows().items()}


@pytest.mark.parametrize(
    "name", ["ashada_11_6_hw.py", "20417-8 - Ada Ash - Oct 2, 2026 905 PM/a.py"]
)
def test_totals_join_ids_through_the_roster(term, name):
    roster = "--roster", term.table("id,canvas id,name\ns1,11,Ada Ash\ns2,12,Bo Bell\n")
    term.download({name: RIGHT}, *roster)
    term.download({"s1.py": MEDIAN, "s2.py": RIGHT}, *roster, **SECOND)
    assert totals(term) == {"s1": ("Ada Ash", "15"), "s2": ("Bo Bell", "9")}


def test_moodles_numbers_hold_for_one_assignment(term):
    def grade(codes, **how):
        rows = [f"Participant {n},{name},9," for n, name in enumerate(codes, 1)]
        sheet = "\n".join(["Identifier,Full name,Maximum Grade,Grade", *rows])
        files = {
            f"{name}_{n}_assignsubmission_file/hw.py": code
            for n, (name, code) in enumerate(codes.items(), 1)
        }
        term.download(files, "--roster", term.table(sheet), **how)
        return sheet

    sheet = grade({"Ada Ash": MEDIAN, "Ada Bell": RIGHT})
    grade({"Ada Bell": RIGHT, "Ada Ash": MEDIAN}, **SECOND)
    assert sorted(totals(term).values()) == [("Ada Ash", "12"), ("Ada Bell", "18")]
    assert list(term.export(sheet, *BOTH[:4])[1].values()) == ["6", "9"]
    assert "could be" in call("erase", term.out, "1", "--yes", expect=2)
    call("erase", term.out, "1", "--exercise", "toy", "--yes")
    assert list(totals(term).values()) == [("Ada Bell", "18")]


def test_one_anonymous_moodle_download_for_two_exercises_adds_up(term):
    files = {f"Participant_{n}_assignsubmission_file/hw.py": RIGHT for n in (1, 2)}
    term.download(files, exercises=["toy", "second"])
    assert term.scores() == {"1": "18", "2": "18"}


def test_a_later_exercise_takes_the_earlier_ones_roster(term):
    term.download({"a.py": RIGHT, "b.py": MEDIAN}, "--roster", term.table("id\na\nb\n"))
    term.download({"a.py": RIGHT}, **SECOND)
    assert term.export("id,mark\na,\nb,\n", *BOTH)[1] == {"a": "18", "b": "6"}


def test_but_not_one_with_teams_and_then_a_sum_is_incomplete(term):
    term.download({"a.py": RIGHT}, "--roster", term.table("id,team\na,1\nb,1\n"))
    term.download({"a.py": RIGHT}, **SECOND)
    assert term.export("id,mark\na,\nb,\n", *BOTH, expect=1)[1] == {"a": "18", "b": ""}
