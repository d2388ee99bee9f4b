import csv
import io
import random

import pytest
from downloads import table_of

from grader.errors import UsageError
from grader.platforms.identity import Identity
from grader.platforms.roster import match_roster, read_roster
from grader.platforms.spreadsheet import csv_bytes, read_table

CLEAN = 'id,name\n007,"Exämple, Zoë"\n008,例小明\n'
SAVED = {
    "clean": CLEAN.encode(),
    "mark": CLEAN.encode("utf-8-sig"),
    "unicode text": "id\tname\r\n007\tExämple, Zoë\r\n008\t例小明".encode("utf-16"),
    "semicolons": "ID;Name\r\n007;Exämple, Zoë\r\n;\r\n\r\n008;例小明\r\n".encode(),
    "titles": ("Students\nName,ML 101\n\n" + CLEAN).encode(),
    "sep line": ("sep=,\n" + CLEAN).encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "spaces": ' Student_ID , NAME \n007 , "Exämple, Zoë"\n="008", 例小明 \n'.encode(),
    "total": (CLEAN + "Total,\n").encode(),
    "twice": (CLEAN + CLEAN).encode(),
}


@pytest.fixture
def roll(saved):
    return lambda text, *identities: match_roster(read_roster(saved(text)), identities)


def file(stem):
    return Identity(student=stem, identifiers={"file": stem})


def on(platform, number, name):
    known = {platform.lower(): number}
    return Identity(student=number, name=name, platform=platform, identifiers=known)


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_roster_as_saved_reads_like_a_clean_one(saved, content):
    people = [(person.name, person.identifiers) for person in read_roster(saved(content))]
    assert people == [("Exämple, Zoë", {"id": "007"}), ("例小明", {"id": "008"})]
    assert read_table(saved(content), ["name", "id"]).to_bytes() == content


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xef\xbb\xbfid,name\n1,Zo\xeb\n", "t.csv:2: this line is damaged"),
        (b"\xd0\xcf\x11\xe0", "97-2003"),
        (bytes(range(256)), "not a table"),
        (b"PK\3\4", "workbook"),
        ("a,b\n1,2\n", "no header row"),
        ("", "no header row"),
        ("id,name\n", "lists nobody"),
        ('id,name\n1,"A\n2,B\n3,C\n', "t.csv:2: a quotation mark"),
    ],
)
def test_a_bad_roster_names_the_cause(saved, content, cause):
    with pytest.raises(UsageError, match=cause):
        read_roster(saved(content))


def test_filling_a_cell_changes_that_cell_alone(saved):
    chance = random.Random(5)
    for _ in range(200):
        style = {
            "delimiter": chance.choice(",;\t"),
            "quoting": chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
        }
        words = ("".join(chance.choices('aé,;\t"\n=', k=chance.randrange(4))) for _ in range(9))
        rows = [["id", "b", "c"], *([next(words) for _ in "abc"] for _ in "abc")]
        table = read_table(saved(table_of(rows, **style)), ["id"])
        row, column = chance.randrange(3), chance.randrange(3)
        table.fill(table.rows[row], column, 7.25, ",")
        rows[row + 1][column] = "7,25"
        written = io.StringIO(table.to_bytes().decode(), newline="")
        assert list(csv.reader(written, **style)) == rows


def test_text_never_becomes_a_formula_and_reads_back(saved):
    texts = ["=1+1", "+1", "-1+A1", "@A1", "\t=1", " =1", "a,b"]
    content = csv_bytes([["id", "n"], *([text, -1.5] for text in texts)])
    cells = [row[0] for row in csv.reader(io.StringIO(content.decode()))]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    table = read_table(saved(content), ["id"])
    assert [(row[0], table.number(row, 1)) for row in table.records()] == [(t, -1.5) for t in texts]


@pytest.mark.parametrize("cell", ["nan", "inf", "1,234.5", "seven"])
def test_a_cell_that_is_no_number_names_its_line(saved, cell):
    table = read_table(saved(f"id;n\na;7,5\nb;{cell}\n"), ["id"])
    assert table.number(table.rows[0], 1) == 7.5
    with pytest.raises(UsageError, match="t.csv:3"):
        table.number(table.rows[1], 1)


def test_absent_and_unknown(roll):
    called = roll("id,username,name\n1,ada,A\n2,bo,B\n", file("ada"), file("cy"))
    assert [(who.student, who.name) for who in called.present] == [("ada", "A"), ("cy", "")]
    assert ([who.student for who in called.absent], called.unknown) == (["bo"], ["cy"])


@pytest.mark.parametrize("stem", ["0042", "42", "ZEX", "z.ex", "Zoe\u0308 Exämple", "example_zoe"])
def test_a_file_named_by_any_of_the_columns(roll, stem):
    text = "Student ID,Login,E-mail,First name,Surname\n042,zex,Z.Ex@x.example,Zoë,Exämple\n"
    called = roll(text, file(stem))
    assert (called.present[0].name, called.absent, called.unknown) == ("Zoë Exämple", [], [])


def test_exact_ids_win_over_respelled_ones(roll):
    called = roll("id,name\n7,A\n007,B\nab,C\nAB,D\n", *map(file, ["007", "7", "AB", "ab"]))
    assert [who.name for who in called.present] == list("BADC")


def test_two_of_one_name_are_neither_guessed_nor_marked_missing(roll):
    called = roll("id,name\n1,Sam Twin\n2,Sam Twin\n", on("Canvas", "4021", "twinsam"))
    assert (called.absent, called.unknown) == ([], [])
    assert list(called.doubts.values()) == [
        "4021 may be Sam Twin (1) on line 2 or Sam Twin (2) on line 3."
    ]


@pytest.mark.parametrize("text", ["id,name\n11,Sam Twin\n12,Sam Twin\n", "id\n11\n12\n"])
def test_the_platforms_number_under_another_title_tells_them_apart(roll, text):
    called = roll(text, on("Canvas", "12", "twinsam"))
    assert [who.student for who in called.absent] == ["11"]


def test_a_platforms_number_is_not_taken_for_anothers_student_id(roll):
    called = roll("id,name\n1,Ann Test\n2,Bo Sample\n", on("Moodle", "1", "Bo Sample"))
    assert called.present[0].identifiers == {"id": "2", "moodle": "1"}
    assert [(who.student, who.name) for who in called.absent] == [("1~2", "Ann Test")]


def test_a_moodle_team_is_not_the_participant_with_its_number(roll):
    text = "Identifier,Full name\nParticipant 3,Ann Test\n"
    assert roll(text, on("Moodle", "3", "Group C")).unknown == ["3"]


def test_another_assignments_worksheet_serves_as_a_roster(roll):
    called = roll("Identifier,Full name\nParticipant 3,Ann Test\n", on("Moodle", "90", "Ann Test"))
    assert (called.absent, called.unknown) == ([], [])


def test_a_username_before_the_name(roll):
    called = roll(
        "username,name\nst1,Sam Twin\nst2,Sam Twin\n", on("Brightspace", "5", "st2 Sam Twin")
    )
    assert [who.student for who in called.absent] == ["st1"]


@pytest.mark.parametrize("name", ["Zoë Exämple", "Zoe M. Example", "exämplezoë"])
def test_a_middle_name_leaves_a_doubt_and_no_zero(roll, name):
    called = roll('id,name\n1,"Exämple, Zoë Marie"\n', on("Brightspace", "5", name))
    assert (called.absent, called.present[0].name) == ([], name)
    assert list(called.doubts.values()) == ["5 may be Exämple, Zoë Marie (1) on line 2."]


def test_the_classroom_roster(roll):
    text = '"identifier","github_username","github_id","name"\n"s1","Ada-X","9",""\n"s2","","",""\n'
    clone = Identity(student="ada-x", platform="repositories", identifiers={"github": "ada-x"})
    called = roll(text, clone)
    assert ([who.student for who in called.absent], called.unknown) == (["s2"], [])
