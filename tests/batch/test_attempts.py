"""The gradebook keeps every attempt, and a download only adds to them."""

import base64
import random
import shutil
import sqlite3
from contextlib import closing
from itertools import permutations

import pytest
from classes import as_notebook, cells_of
from classroom import CUBES, MEDIAN, SCORES, call, timed
from downloads import zip_of
from support import notebook_of
from toy import FILES, RIGHT

from grader.batch.options import Options, Source
from grader.batch.plan import Plan
from grader.course import Course
from grader.gradebook import Gradebook
from grader.locations import BUNDLED
from grader.platforms.downloads.download import read_class

STUB = FILES["exercises/toy/toy.py"]
LAYOUTS = {
    "plain": lambda n, code: {"7.py": code},
    "Canvas": lambda n, code: {f"ada_7_90{n}_toy.py": code},
    "Moodle": lambda n, code: {"Ada_7_assignsubmission_file/toy.py": code},
    "Blackboard": lambda n, code: timed("7", n, code),
}


def notes(room, student):
    return " ".join(note["message"] for note in room.result(student)["notes"])


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_the_first_download_again_does_not_undo_a_resubmission(term, layout):
    term.download(layout(1, MEDIAN))
    assert "7: 6 -> 9" in term.download(layout(2, RIGHT))
    said = term.download(layout(1, MEDIAN))
    assert term.scores() == {"7": "9"}
    assert "0 graded now" in said
    assert "has a later attempt than this download" in said


@pytest.mark.parametrize("platform", ["Canvas", "Blackboard"])
def test_where_the_platform_orders_attempts_no_order_of_downloads_matters(term, platform):
    downloads = [LAYOUTS[platform](n, code) for n, code in enumerate([RIGHT, STUB, MEDIAN], 1)]
    written = set()
    for order in permutations(downloads):
        shutil.rmtree(term.out, ignore_errors=True)
        for files in order:
            term.download(files)
        written.add((term.files()["grades.csv"], term.page("7")))
    assert (len(written), term.scores()) == (1, {"7": "6"})


def test_where_nothing_orders_them_a_better_earlier_attempt_is_flagged(term):
    term.download({"7.py": RIGHT})
    assert "gave attempt 1 more, 9" in term.download({"7.py": MEDIAN})


def test_a_repository_that_goes_back_to_earlier_files_is_a_new_attempt(term):
    for commit, code in zip("abc", [RIGHT, MEDIAN, RIGHT], strict=True):
        term.download({"7/toy.py": code, "7/.git/HEAD": commit * 40})
    assert term.scores() == {"7": "9"}
    assert "at commit cccccccccc" in notes(term, "7")


@pytest.mark.parametrize(
    "later", [{"s002/report.pdf": "%PDF"}, {"s002.py": STUB}, {"s002.ipynb": "{"}, {"s002.zip": ""}]
)
def test_a_later_report_stub_or_damaged_file_does_not_displace_work(term, later):
    term.batch()
    assert "attempt 1 counts: no later one holds readable work" in term.download(later)
    assert term.scores() == SCORES


def test_an_attempt_is_graded_whole_and_a_helper_left_behind_is_flagged(term, pool):
    main = RIGHT + "from tools import x\n"
    term.download(timed("a", 1, {"toy.py": main, "tools.py": "x = 1"}) | timed("a", 2, main + "#"))
    assert [list(job.submission.files) for job in pool.jobs] == [["toy.py"]]
    assert "attempt 2 (2026-10-02 12:00) counts: it is the latest" in notes(term, "a")
    assert "imports tools.py, which is only in attempt 1" in term.rows()["a"]["notes"]


def test_the_same_files_with_a_report_added_keep_their_first_time(term):
    term.download(timed("a", 1, RIGHT))
    term.decide("deadline", "2026-10-01 20:00 UTC", "--penalty", "1")
    term.download(timed("a", 5, {"toy (1).py": RIGHT, "r.pdf": "%PDF"}))
    assert term.scores() == {"a": "9"}


def test_attempts_of_unknown_order_are_flagged(term):
    files = {f"1-2 - A B - 0{day}-10-2026 905 PM/toy.py": RIGHT for day in (1, 2)}
    assert "nor their order" in term.download(files)


def test_staff_list_save_and_choose_attempts(term):
    term.download(timed("a", 1, RIGHT) | timed("a", 3, MEDIAN))
    term.decide("deadline", "2026-10-02 20:00 UTC", "--penalty", "1")
    first, second = call("attempts", term.out, "a", "--save", term.root / "saved").splitlines()
    assert "received 2026-10-01 12:00" in first and "from class; toy.py; not graded" in first
    assert second.endswith("graded: 6 of 9; COUNTS")
    assert (term.root / "saved/1/toy.py").read_text() == RIGHT
    assert "no attempt '3'" in term.decide("attempt", "a", 3, expect=2)

    assert "grade regrade" in term.decide("attempt", "a", 1)
    assert term.export("Username,T Points Grade\na,5\n", expect=1)[1] == {"a": "5"}
    term.regrade()
    assert (term.scores(), term.rows()["a"]["notes"]) == ({"a": "9"}, "")
    assert "Since then attempt 3" in term.download(timed("a", 4, CUBES))
    assert term.scores() == {"a": "9"}


@pytest.mark.parametrize("command", ["regrade", "batch"])
def test_a_mended_check_reaches_the_students_of_every_download(term, command):
    term.download({"a.py": CUBES})
    term.download({"b.py": CUBES + "#"})
    checks = term.course / "solutions/toy/test_hidden.py"
    checks.write_text(checks.read_text().replace("reference.centre", "student.centre"))
    if command == "regrade":
        shutil.rmtree(term.source)
    assert "2 graded now" in getattr(term, command)()
    assert term.scores() == {"a": "8", "b": "8"}


@pytest.mark.parametrize("roster", ["", "id,name\ns001,Ada\n"])
def test_an_id_in_another_letter_case_is_the_same_student(term, roster):
    options = ["--roster", term.table(roster, "roster.csv")] if roster else []
    term.download({"s001.py": MEDIAN}, *options)
    term.download({"S001.py": RIGHT}, *options)
    assert term.scores() == {"s001": "9"}
    assert term.export("Username,T Points Grade\ns001,\n")[1] == {"s001": "9"}


def test_unless_the_roster_has_both(term):
    term.download({"ab.py": MEDIAN}, "--roster", term.table("id,name\nab,A\nAB,B\n"))
    term.download({"AB.py": RIGHT})
    assert term.scores() == {"ab": "6", "AB": "9"}


def test_two_ids_of_one_row_of_the_roster_are_one_student_and_the_roster_is_kept(term):
    roster = term.table("id,username,name\n01,ada,Ada\n02,bo,Bo\n")
    term.download({"01.py": MEDIAN}, "--roster", roster)
    term.download({"ada.py": RIGHT})
    assert {row["name"]: row["score"] for row in term.rows().values()} == {"Ada": "9", "Bo": "0"}


def test_each_section_may_come_with_its_own_download_and_roster(term):
    sections = {"a": "id,name\na1,Ann\na2,Al\n", "b": "id,name\nb1,Bo\nb2,Bea\n"}
    for section in "abab":
        term.download({f"{section}1.py": RIGHT}, "--roster", term.table(sections[section]))
    listed = [(row["name"], row["score"], row["notes"]) for row in term.rows().values()]
    assert listed == [("Ann", "9", ""), ("Al", "0", ""), ("Bo", "9", ""), ("Bea", "0", "")]
    term.batch("--roster", term.table("id,name\nb1,Bo\n"))
    assert list(term.scores()) == ["a1", "a2", "b1"]


def test_a_wrong_roster_leaves_nothing_behind(term):
    term.batch("--roster", term.table("id\nx\ny\n"))
    term.batch("--roster", term.table("id\ns001\ns002\ns003\n"))
    assert term.scores() == SCORES


def test_identical_files_are_graded_once_also_when_they_come_late(term, pool):
    code = RIGHT + "\ndef mean(values):\n    return 1 / 0\n"
    term.download({"s001.py": code, "s002.py": code, "x/w.py": code, "y/w.py": code})
    assert "1 graded now" in term.download({"s003.py": code})
    assert len(pool.jobs) == 2
    assert len(set(term.scores().values())) == 1
    for student in ("s001", "s002", "s003"):
        result = term.result(student)
        assert (result["student"], result["file"]) == (student, f"{student}.py")
        assert result["tasks"][1]["location"]["file"] == f"{student}.py"
        assert term.page(student).replace(student, "s001") == term.page("s001")


def test_copies_share_a_mark_though_the_judge_would_not_repeat_it(room):
    check = '''
@points("total", 0)
def test_log(student):
    """Notes each grading"""
    with open({!r}, "a") as log:
        log.write("x")
'''
    with (room.course / "solutions/toy/test_hidden.py").open("a") as checks:
        checks.write(check.format(str(room.root / "log")))
    room.download({f"c{n}.py": RIGHT for n in range(5)}, "--prune", "--jobs", 2)
    assert (room.root / "log").read_text() == "x"


def stored_bytes(folder, tables=("contents", "attempts")):
    """By how much a compact gradebook shrinks without these tables and their indexes."""
    with (
        closing(sqlite3.connect(folder / "gradebook.sqlite")) as book,
        closing(sqlite3.connect(":memory:")) as copy,
    ):
        book.backup(copy)
        sizes = []
        for dropped in ((), tables):
            copy.executescript("".join(f"DROP TABLE {table};" for table in dropped) + "VACUUM;")
            sizes.append(len(copy.serialize()))
        return sizes[0] - sizes[1]


@pytest.mark.parametrize("write", [as_notebook, "\n\n".join])
def test_the_store_costs_no_more_than_the_zipped_download(tmp_path, write):
    suffix = "ipynb" if write is as_notebook else "py"
    names = (f"student{n}_{4000 + n}_{88000 + n}_exercise1.{suffix}" for n in range(500))
    source = tmp_path / "submissions.zip"
    source.write_bytes(zip_of({name: write(cells_of(n, 0)) for n, name in enumerate(names)}))
    exercise, options = Course(BUNDLED).exercise("exercise1"), Options(out=tmp_path / "out")
    for _ in range(2):
        with (
            read_class(source, [exercise]) as download,
            Gradebook.reserve(options.out, create=True) as book,
            book.turn(),
        ):
            Plan(book, exercise, "").add(download, Source(source), None)
    assert 0 < stored_bytes(options.out) <= source.stat().st_size


def test_shared_data_figures_and_regrades_do_not_grow_the_gradebook(term):
    chance, data = random.Random(0), random.Random(1).randbytes(200_000)
    figures = [base64.b64encode(b"\x89PNG\r\n\x1a\n" + chance.randbytes(200_000)) for _ in "abc"]
    files = {}
    for student, figure in zip("abc", figures, strict=True):
        output = {"output_type": "display_data", "data": {"image/png": figure.decode()}}
        cell = {"cell_type": "code", "source": RIGHT, "metadata": {}, "outputs": [output]}
        files |= {f"{student}/toy.ipynb": notebook_of(cell), f"{student}/data.bin": data}
    term.download(files)
    records = stored_bytes(term.out, ["records"])
    (term.course / "solutions/toy/notes.txt").write_text("This calls for a regrade.")
    assert "3 graded now" in term.regrade()
    assert stored_bytes(term.out, ["records"]) == records
    assert (term.out / "gradebook.sqlite").stat().st_size < len(zip_of(files))
    assert figures[1].decode() in term.page("b")


@pytest.mark.parametrize("name", ["s001.py", "s001/toy.py", "s001.zip"])
def test_damage_to_the_classs_own_archive_is_refused_and_adds_nothing(term, name):
    term.batch()
    content = zip_of({"toy.py": CUBES}) if name.endswith(".zip") else CUBES
    packed = bytearray(zip_of({name: content, "s002.py": RIGHT}))
    packed[60] ^= 255
    term.source = term.root / "class.zip"
    term.source.write_bytes(packed)
    assert "Download it again" in term.batch(expect=2)
    term.regrade()
    assert term.scores() == SCORES
