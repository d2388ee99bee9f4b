"""Teams on every platform, and what a Moodle worksheet says.

The files in `moodle/` came out of Moodle 4.4, with test accounts and model-written answers.
"""

import csv
import zipfile
from pathlib import Path

import pytest
from classroom import MEDIAN, call, timed
from toy import FILES, RIGHT

MOODLE = Path(__file__).parent / "moodle"
TEAMS = "id,team\nann,Ants\nbob,Ants\ncyd,Ants\ndee,-\neve,-\n"
PEOPLE = [("Ash, Ann", 11, "A"), ("Bell, Bo", 12, "A"), ("Cox, Cy", 13, "B"), ("Day, Di", 14, "C")]


def gradebook(title=""):
    """Canvas's, with a column of teams if it is given a title."""
    rows = [f"Student,ID,SIS Login ID,Section,{title or 'Notes'},Toy (1)"]
    rows += [f'"{name}",{n},u{n},x,Team {team},' for name, n, team in PEOPLE]
    return "\n".join(rows)


def exported(room, expect=0):
    return list(room.export(gradebook(), expect=expect)[1].values())


@pytest.mark.parametrize(
    "name",
    [
        lambda team, n: f"team{team.lower()}_{n}_90{n}_hw.py",
        lambda team, n: f"Team {team}_{n}_assignsubmission_file/hw.py",
        lambda team, n: f"Toy_Team {team}_attempt_2026-10-03-12-00-00_hw.py",
        lambda team, n: f"{n}-88 - Team {team} - Oct 3, 2026 905 PM/hw.py",
        lambda team, n: f"hw1-submissions/hw1-team-{team.lower()}/hw.py",
        lambda team, n: f"Team_{team}.py",
    ],
    ids=["Canvas", "Moodle", "Blackboard", "Brightspace", "repositories", "plain"],
)
def test_work_named_for_a_group_counts_for_each_member(term, name):
    files = {name("A", 11): RIGHT, name("B", 13): MEDIAN}
    term.download(files, "--roster", term.table(gradebook("Group")))
    assert exported(term) == ["9", "9", "6", "0"]


def test_a_canvas_teams_members_are_not_zeroed_and_a_team_column_gives_them_the_mark(term):
    files = {"theants_11_901_hw.py": RIGHT, "coxcy_13_902_hw.py": MEDIAN}
    term.download(files)
    assert exported(term, expect=1) == ["9", "", "6", ""]
    assert "the work of a team, theants" in term.batch("--roster", term.table(gradebook()))
    assert exported(term, expect=1) == ["9", "", "6", ""]
    term.batch("--roster", term.table(gradebook("Group")))  # which may be a tutorial
    assert exported(term, expect=1) == ["9", "", "6", ""]
    term.batch("--roster", term.table(gradebook("Team")))
    assert exported(term) == ["9", "9", "6", "0"]


@pytest.mark.parametrize(("title", "mate"), [("Team", "9"), ("Group", "0")])
def test_one_members_work_counts_for_a_team_but_not_for_a_tutorial_group(term, title, mate):
    term.download(timed("u11", 1, RIGHT), "--roster", term.table(gradebook(title)))
    assert exported(term) == ["9", mate, "0", "0"]


@pytest.mark.parametrize(
    ("later", "score", "differs"),
    [
        ({"bob/report.pdf": "%PDF"}, "9", False),
        ({"bob.py": FILES["exercises/toy/toy.py"]}, "9", False),
        ({"bob.py": RIGHT}, "9", False),
        ({"bob.py": MEDIAN}, "6", True),
    ],
)
def test_a_teams_latest_work_counts_for_every_member(term, later, score, differs):
    term.download({"ann.py": RIGHT, "dee.py": RIGHT}, "--roster", term.table(TEAMS))
    assert ("ann and bob handed in different work" in term.download(later)) == differs
    assert list(term.scores().values()) == [score, score, score, "9", "0"]


@pytest.mark.parametrize("codes", [(RIGHT, MEDIAN), (MEDIAN, RIGHT)])
def test_of_members_work_in_no_order_the_best_counts(term, codes):
    files = dict(zip(("ann.py", "bob.py"), codes, strict=True))
    assert "Nothing says which came last" in term.download(files, "--roster", term.table(TEAMS))
    assert list(term.scores().values())[:3] == ["9"] * 3


def test_but_where_there_are_times_the_latest_does(term):
    term.download(timed("ann", 2, MEDIAN) | timed("bob", 1, RIGHT), "--roster", term.table(TEAMS))
    assert list(term.scores().values())[:3] == ["6"] * 3


def test_merged_work_counts_for_the_team_and_stays_when_its_sender_is_erased(term):
    term.download({"homework.py": RIGHT, "dee.py": MEDIAN}, "--roster", term.table(TEAMS))
    term.decide("merge", "homework", "ann")
    assert list(term.scores().values())[:3] == ["9"] * 3
    call("erase", term.out, "ann", "--yes")
    expected = {"bob": "9", "cyd": "9", "dee": "6", "eve": "0"}
    assert term.scores() == expected
    term.download({"dee.py": MEDIAN})
    assert term.scores() == expected


def test_a_decision_on_a_team_passes_to_its_members_who_are_not_alike_code(term):
    term.download({"Team A.py": MEDIAN})
    term.decide("bonus", "Team A", 1)
    term.batch("--roster", term.table(gradebook("Group")))
    term.decide("bonus", "Bo Bell", 2)
    assert exported(term) == ["7", "8", "0", "0"]
    assert "No code is unusually alike" in (term.out / "index.html").read_text("utf-8")


def moodle_marks(out, name):
    with (out / "upload" / name).open(encoding="utf-8-sig", newline="") as sheet:
        return [row["Grade"] for row in csv.DictReader(sheet)]


def toy_answers(name):
    """That download's layout, with the toy exercise's answers: wrong in the first folder alone."""
    with zipfile.ZipFile(MOODLE / name) as download:
        folders = [path.partition("/")[0] for path in download.namelist()]
    return {f"{folder}/toy.py": RIGHT if n else MEDIAN for n, folder in enumerate(folders)}


def test_moodles_teams_get_their_marks_by_the_worksheets_groups(term):
    sheet = MOODLE / "moodle-team.csv"
    term.download(toy_answers("moodle-team.zip"))
    assert "teams" in call("export", term.out, sheet, expect=2)
    term.batch("--roster", sheet)
    call("export", term.out, sheet)
    assert moodle_marks(term.out, sheet.name) == ["100", "100", "66.6667", "66.6667", "100"]
    assert "draft" in term.rows()["12"]["notes"]


@pytest.mark.parametrize(("kind", "draft"), [("plain", "3"), ("blind", "18")])
def test_moodles_drafts_are_flagged_and_its_times_are_read(term, kind, draft):
    said = term.download(
        toy_answers(f"moodle-{kind}.zip"), "--roster", MOODLE / f"moodle-{kind}.csv"
    )
    assert "Dee Draft" in said
    assert [student for student, row in term.rows().items() if "draft" in row["notes"]] == [draft]
    term.decide("deadline", "2027-01-02 09:43 Europe/Berlin", "--penalty", "1")
    assert {row["days_late"] for row in term.rows().values()} == {"0"}
    term.decide("deadline", "2027-01-02 09:42 Europe/Berlin")
    assert sorted(row["days_late"] for row in term.rows().values()) == list("01111")


@pytest.mark.parametrize(
    ("titles", "status", "time"),
    [
        ("Status,(a),(b)", "Entwurf (nicht abgegeben)", "Dienstag, 2. März 2027, 21:43"),
        ("Statut,(a),(b)", "Brouillon (non remis)", "mardi 2 mars 2027, 21:43"),
        ("Estado,(a),(b)", "Borrador (no enviado)", "martes, 2 de marzo de 2027, 21:43"),
        ("Status,(a),(b)", "Draft (not submitted)", "Tuesday, March 2, 2027, 9:43\u202fPM"),
        ("状态,(a),(b)", "草稿（未提交）", "2027年03月2日 星期二 21:43"),
    ],
)
def test_a_worksheet_in_another_language(term, titles, status, time):
    sheet = term.table(f'Identifier,Full name,{titles}\nParticipant 7,Ada,{status},"{time}",-\n')
    said = term.download({"Ada_7_assignsubmission_file/toy.py": RIGHT}, "--roster", sheet)
    assert "draft" in said
    assert "received 2027-03-02 21:43" in call("attempts", term.out, "7")


def test_a_worksheets_time_never_goes_to_other_files(term):
    def sheet(day):
        head = "Identifier,Full name,Last modified (submission)\n"
        return "--roster", term.table(f'{head}Participant 7,Ada,"{day} January 2027, 9:43 AM"\n')

    first, second = ({"Ada_7_assignsubmission_file/toy.py": code} for code in (MEDIAN, RIGHT))
    term.download(first, *sheet(2))
    term.decide("deadline", "2027-01-02 12:00 UTC", "--penalty", "1")
    assert "so it was not used for 7" in term.download(second, *sheet(2))
    term.download(second, *sheet(4))
    term.download(first, *sheet(4))
    assert term.scores() == {"7": "7"}


def test_the_export_gives_moodles_order_of_upload_and_keeps_within_its_maximum(term):
    sheet = MOODLE / "moodle-plain.csv"
    term.download(toy_answers("moodle-plain.zip"), "--roster", sheet)
    term.decide("bonus", "2", 1)
    (term.out / "feedback/2.html").write_text("edited")
    said = call("export", term.out, sheet)
    assert said.index("moodle-plain.csv") < said.index("moodle-feedback.zip")
    assert "Upload the worksheet first" in said and "a fresh worksheet" in said
    assert moodle_marks(term.out, sheet.name) == ["100", "100", "100", "0", "66.6667"]
    with zipfile.ZipFile(term.out / "upload/moodle-feedback.zip") as packed:
        assert b"Bonus" in packed.read("Zoë Exämple_2_assignsubmission_file/toy-feedback.html")
