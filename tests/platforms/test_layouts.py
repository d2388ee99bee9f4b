from datetime import UTC, datetime
from functools import partial

import downloads
import pytest
from downloads import tar_of, zip_of
from toy import RIGHT

from grader.errors import UsageError
from grader.platforms.downloads.download import read_class
from grader.submission.choice import choose

STUB = "def total(v):\n    raise NotImplementedError\n"
WRONG = "def total(v):\n    return 'mistaken'\n"
CLASS = downloads.messy_class(10, "toy", RIGHT, WRONG, STUB)
LAYOUTS = [
    ("Canvas", downloads.canvas, "internal"),
    ("Moodle", downloads.moodle, "internal"),
    ("Moodle", partial(downloads.moodle, joint="_/"), "internal"),
    ("Moodle", partial(downloads.moodle, joint="_"), "internal"),
    ("Blackboard", downloads.blackboard, "username"),
    ("Brightspace", downloads.brightspace, "internal"),
    ("Brightspace", partial(downloads.brightspace, joint=" - "), "internal"),
    ("Gradescope", downloads.gradescope, "email"),
    ("repositories", downloads.repositories, "username"),
]


def answer_in(submission, exercise):
    choice = choose(submission, exercise)
    if not choice.documents:
        return choice.status
    (document,) = choice.documents
    return "wrong" if "mistaken" in "".join(cell.source for cell in document.cells) else "right"


@pytest.mark.parametrize("repack", [dict, downloads.repacked_on_a_mac])
@pytest.mark.parametrize(("platform", "layout", "id_from"), LAYOUTS)
def test_each_student_gets_their_own_work(read, toy, packing, platform, layout, id_from, repack):
    download = read(repack(layout(CLASS)), packing)
    assert (download.platform, download.problems) == (platform, [])
    found = {entry.student: answer_in(entry.load(toy), toy) for entry in download.entries}
    assert found == {str(getattr(s, id_from)): s.answer for s in CLASS if s.files}


def test_plain_ids_are_the_stems(load, packing):
    names = ["a.b.py", "007.ipynb", "x y/main.py", "c.ipynb.json", "d.pdf", "v1.2/toy.py", "=1.py"]
    files = dict.fromkeys(names, RIGHT) | {"e.tar.gz": tar_of({"toy.py": RIGHT})}
    assert list(load(files, packing)) == ["007", "=1", "a.b", "c", "d", "e", "v1.2", "x y"]


def test_a_file_a_notebook_and_a_folder_of_one_id_are_one_student(load):
    found = load({"a.py": "1", "a.ipynb": "2", "a/a.py": "3", "b.py": "4"})
    assert sorted(found["a"].files.values()) == [b"1", b"2", b"3"]


@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_ids_that_differ_in_case_stay_two_students(read, monkeypatch, system):
    monkeypatch.setattr("grader.platforms.downloads.download.sys.platform", system)
    first, second = read({"Ada.py": "1", "ada.py": "2"}).entries
    assert (first.student, second.student) == ("Ada", "ada" if system == "linux" else "ada~2")
    assert second.identity.ambiguities == ["ada and Ada may be one student. Each was graded."]


def test_an_id_made_safe_does_not_displace_another(load):
    found = load({"a\nb.py": "1", "a_b.py": "2", "n" * 300 + ".py": "3"})
    assert found["a_b"].files == {"a_b.py": b"2"}
    assert set(found) == {"a_b", "a_b~2", "n" * 200}


def test_what_is_nobodys_is_listed(read):
    files = {"a.py": RIGHT, "roster.csv": "", "README.md": "", "old/gradebook.sqlite": ""}
    download = read(files | {"../b.py": RIGHT, "/c.py": RIGHT, ".DS_Store": ""})
    assert [entry.student for entry in download.entries] == ["a"]
    listed = {problem.split()[0] for problem in download.problems}
    assert listed == {"roster.csv", "README.md", "old", "../b.py", "/c.py"}


def test_a_file_added_by_hand_is_graded_and_flagged(read):
    download = read(downloads.canvas(CLASS) | {"by email.py": RIGHT})
    assert download.platform == "Canvas"
    assert "not named as Canvas" in download.entries[-1].identity.ambiguities[0]


@pytest.mark.parametrize(
    "names",
    [
        ("ada_2026_10_03", "bo_2026_10_03"),
        ("s_001_1_hw", "s_002_1_hw"),
        ("a", "b", "c_1_2_hw"),
        ("s_2026_1_hw", "s_2026_2_hw"),
    ],
)
def test_plain_names_with_numbers_are_not_canvas(load, names):
    assert tuple(load({f"{name}.py": RIGHT for name in names})) == names


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["s1/toy.py", "s1/helpers.py"], ["s1"]),
        (["s1/exercises/toy/toy.py", "s1/main.py"], ["s1"]),
        (["s1/answer.py"], ["s1"]),
        (["submissions/s1.py"], ["s1"]),
        (["week 3/submissions/s1.py", "week 3/submissions/s2.py"], ["s1", "s2"]),
        ([f"week 3/{s}/toy.py" for s in "abcd"], list("abcd")),
    ],
)
def test_a_wrapper_is_told_from_a_class_of_one(load, packing, files, students):
    assert list(load(dict.fromkeys(files, RIGHT), packing)) == students


def test_a_folder_that_holds_only_the_download(read):
    assert read({"x.zip": zip_of(downloads.moodle(CLASS))}, "folder").platform == "Moodle"


def test_canvas_details(read, toy):
    uuid = "1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed"
    files = {
        "exämple_zoë_LATE_4021_88731_toy-2.py": "1",
        f"exämple_zoë_LATE_4021_88732_helpers-{uuid}.py": "2",
        "例小明_4022_text.html": "<p>",
        "_4023_88733_2026_10_toy.py": "3",
        "LATE_anon_x9Yz1_88734_toy.py": "4",
    }
    found = [(e.student, e.identity.late, list(e.load(toy).files)) for e in read(files).entries]
    assert found == [
        ("4021", True, ["helpers.py", "toy.py"]),
        ("4022", False, ["text.html"]),
        ("4023", False, ["2026_10_toy.py"]),
        ("x9Yz1", True, ["toy.py"]),
    ]


def test_moodle_text_and_files_are_one_student_and_blind_marking_has_no_name(read):
    start = "Participant_731_assignsubmission"
    (entry,) = read({f"{start}_file/toy.py": "", f"{start}_onlinetext/onlinetext.html": ""}).entries
    assert (entry.identity.name, entry.identity.identifiers) == ("", {"moodle": "731"})


def test_a_moodle_name_that_starts_with_a_dot_is_not_litter(load):
    name = ". Sample_7_assignsubmission_file_toy.py"
    assert list(load({name: RIGHT, f"._{name}": "", "._A_8_assignsubmission_file_a.py": ""})) == [
        "7"
    ]


def test_blackboard_receipts_undo_mangling_but_cannot_take_anothers_file(load):
    mine, theirs = (f"HW_{user}_Versuch_2026-10-03-14-05-09" for user in ("a_1", "a_2"))
    receipt = "Name: A (a_1)\nOriginal: 作业.py\nDatei: 9f3a.py\n"
    receipt += f"Original: toy.py\nDatei: {theirs}_toy.py\n"
    files = {f"{mine}.txt": receipt, "9f3a.py": "1", f"{theirs}_toy.py": "2"}
    found = load(files | {f"{theirs}.txt": "Name: B (a_2)"})
    assert (found["a_1"].files, found["a_2"].files) == ({"作业.py": b"1"}, {"toy.py": b"2"})


@pytest.mark.parametrize(
    ("when", "time"),
    [
        ("Oct 3, 2026 905 PM", (10, 3, 21, 5)),
        ("Oct 3, 2026 1205 AM", (10, 3, 0, 5)),
        ("Sept 13, 2026 12:05\u202fPM", (9, 13, 12, 5)),
        ("3 October, 2026 9_05 a.m.", (10, 3, 9, 5)),
        ("3 juil. 2026 2105", (7, 3, 21, 5)),
        ("2026-10-03 2105", (10, 3, 21, 5)),
        ("03-10-2026 2105", None),
    ],
)
def test_brightspace_folder_with_a_tar(read, toy, when, time):
    folder = f"20417-88213 - Zoë Ex - Ämple - {when}"
    (entry,) = read({f"{folder}/a - b.tar.gz": tar_of({"toy.py": RIGHT})}, "folder").entries
    assert (entry.student, entry.identity.name) == ("20417", "Zoë Ex - Ämple")
    assert entry.identity.received == (time and datetime(2026, *time))
    assert answer_in(entry.load(toy), toy) == "right"


def test_gradescope_teams_zones_and_gaps(read, toy):
    metadata = """
        submission_1:
          :submitters: [{":name": A, ":sid": 007, ":email": A@x.example}, {":name": B, ":sid": ~}]
          :created_at: !ruby/object 2026-10-03 21:05:00.000000000 Z
        submission_2:
          :submitters: [{":name": C, ":email": c@x.example}]
    """
    download = read({"submission_metadata.yml": metadata, "submission_1/toy.py": RIGHT}, "folder")
    b, a, c = download.entries
    assert a.identity.identifiers == {"email": "A@x.example", "id": "007"}
    assert a.identity.received == datetime(2026, 10, 3, 21, 5, tzinfo=UTC)
    assert a.load(toy).files == b.load(toy).files == {"toy.py": RIGHT.encode()}
    assert "joint work of A, B" in b.identity.ambiguities[0]
    assert answer_in(c.load(toy), toy) == "missing"
    assert "not in the download" in c.identity.ambiguities[0]


def test_damaged_gradescope_metadata_is_an_error(read):
    with pytest.raises(UsageError, match="submission_metadata.yml cannot be read"):
        read({"submission_metadata.yml": "a: [", "submission_1/toy.py": RIGHT})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.zip", zip_of({"a.py": RIGHT})[:-30], "damaged"),
        ("a.tar.gz", tar_of({"a.py": RIGHT})[:-9], "damaged"),
        ("a.zip", b"", "empty"),
        ("a.csv", b"id,name\n", "not an archive"),
        ("a.py", b"", "one submission"),
    ],
    ids=range(5),
)
def test_a_source_that_is_no_class_is_an_error(tmp_path, toy, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        read_class(tmp_path / name, [toy])
