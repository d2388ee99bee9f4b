import gzip
import os
import random
import struct
import subprocess
import sys
import tarfile

import msgspec
import pytest
from downloads import tar_of, zip_of
from support import write_files
from toy import RIGHT

from grader.platforms.downloads.download import read_class
from grader.submission.choice import choose
from grader.submission.reading import limits
from grader.submission.reading.single import read_submission

ANSWER = {"toy.py": RIGHT.encode()}


def claiming(packed, size):
    """A zip whose last file claims a size, as a bomb's does."""
    at = packed.rindex(b"PK\1\2") + 24
    return packed[:at] + struct.pack("<I", size) + packed[at + 4 :]


def tar_header(name, size, kind=tarfile.REGTYPE, body=bytes(2048)):
    info = tarfile.TarInfo(name)
    info.size, info.type = size, kind
    return gzip.compress(info.tobuf(tarfile.GNU_FORMAT) + body)


def link(name, target, kind=tarfile.SYMTYPE):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, target
    return info


def nested(depth):
    return zip_of({"in.zip": nested(depth - 1)} if depth else ANSWER)


def encrypted(packed):
    at = packed.rindex(b"PK\1\2") + 8
    return packed[:at] + b"\1" + packed[at + 1 :]


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz"])
def test_tars(alone, suffix):
    submission = alone(f"ada.tar{suffix}", tar_of({"./toy.py": RIGHT}, f"w:{suffix[1:]}"))
    assert (submission.student, submission.files) == ("ada", ANSWER)


def test_a_class_in_a_tar_is_read_in_any_order(tmp_path, toy):
    write_files(tmp_path, {"c.tgz": tar_of({f"{n}/toy.py": f"# {n}" for n in (3, 1, 2)})})
    with read_class(tmp_path / "c.tgz", [toy]) as download:
        assert [e.load(toy).files["toy.py"] for e in download.entries] == [b"# 1", b"# 2", b"# 3"]


REFUSED = {
    "parent": ("a.zip", zip_of(ANSWER | {"x/../../toy.py": ""}), "points outside"),
    "backslash": ("a.zip", zip_of({"..\\toy.py": RIGHT}), "points outside"),
    "absolute": ("a.tgz", tar_of({"/toy.py": RIGHT}), "points outside"),
    "drive": ("a.zip", zip_of({"C:\\toy.py": RIGHT}), "points outside"),
    "large code": ("a.zip", claiming(zip_of(ANSWER), 3 << 30), "64 MB of code"),
    "large data alone": ("a.zip", claiming(zip_of({"x.bin": ""}), 3 << 30), "32 MB of data"),
    "false size": ("a.zip", claiming(zip_of({"toy.py": "#" * 10**6}), 9), "damaged"),
    "large tar": ("a.tgz", tar_header("zeros", 1 << 40), "unpacks to more than 512 MB"),
    "large header": ("a.tgz", tar_header("x", 1 << 28, tarfile.XHDTYPE), "header"),
    "slow header": ("a.tgz", tar_header("x", 9000, tarfile.XHDTYPE, b"1" * 9999), "header"),
    "folders": ("a.zip", zip_of({f"{n}/" * 30000: "" for n in range(9)}), "100,000 files"),
    "deep": ("a.zip", nested(4), "inside 4 other archives"),
    "password": ("a.zip", encrypted(zip_of(ANSWER)), "password"),
    "cut short": ("a.zip", zip_of(ANSWER)[:-25], "cut short"),
    "empty": ("a.zip", b"", "it is empty"),
    "not rar": ("a.rar", b"Rar!", "not an archive"),
    "link": ("a.tgz", tar_of({link("toy.py", "../good.py"): ""}), "it is a link"),
    "long name": ("a.zip", zip_of({"d/" * 2000 + "toy.py": RIGHT}), "too long"),
}


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause_and_costs_one_student(load, packing, name, content, cause):
    found = load({name: content, "good.py": RIGHT}, packing)
    assert cause in found["a"].problem
    assert len(found["a"].problem) < 600
    assert (found["a"].files, found["good"].files) == ({}, {"good.py": RIGHT.encode()})


def test_an_escape_in_the_class_archive_costs_one_student(load):
    found = load({"a/toy.py": "1", "a/../b/toy.py": "2", "b/toy.py": "3"})
    assert "points outside" in found["a"].problem
    assert found["b"].files == {"toy.py": b"3"}


def test_too_many_files_are_refused(alone, monkeypatch):
    monkeypatch.setattr(limits.Allowance.__init__, "__defaults__", (20, 1 << 20, 1 << 20, 0, 0))
    files = {f"{n}.txt": "" for n in range(21)}
    assert "more than 20 files" in alone("a.zip", zip_of(files)).problem
    assert "more than 20 files" in alone("a.tgz", tar_of(files)).problem


def test_large_or_damaged_extras_do_not_cost_a_good_answer(tmp_path, toy):
    write_files(tmp_path, ANSWER | {"big.csv": "", "talk.mp4": "", "old.zip": "PK", "d.csv": "1"})
    for name in ("big.csv", "talk.mp4"):
        os.truncate(tmp_path / name, 5 << 30)
    submission = read_submission(tmp_path, toy)
    assert (submission.problem, list(submission.files)) == ("", ["d.csv", "talk.mp4", "toy.py"])
    assert [note.split()[0] for note in submission.notes] == ["old.zip", "big.csv"]
    assert [doubt.split()[0] for doubt in submission.ambiguities] == ["old.zip"]


def test_an_archive_of_metadata_alone_is_missing_and_not_wrong(alone, toy):
    choice = choose(alone("a.zip", zip_of({"metadata.yml": "", "report.pdf": "%PDF"})), toy)
    assert choice.status == "missing"
    assert "metadata.yml, report.pdf" in choice.message


def test_an_inner_archive_is_refused_before_it_is_unpacked(load):
    packed = claiming(zip_of({"toy.py": RIGHT, "in.zip": "PK"}), 600 << 20)
    submission = load({"a.zip": packed, "b.py": ""})["a"]
    assert submission.files == ANSWER
    assert submission.notes == ["in.zip was not read: it unpacks to more than 512 MB."]


def test_a_stub_does_not_hide_an_answer_that_was_not_read(load):
    found = load({"a/toy.py": "def total(v): ...", "a/work.7z": "7z"})
    assert "work.7z was not read" in found["a"].problem


def test_the_answer_is_read_ahead_of_a_crowd_of_files(alone):
    crowd = {f"{n}.{kind}": "" for n in range(1100) for kind in ("py", "png")}
    submission = alone("a.zip", zip_of(crowd | {"z/z/toy.py": RIGHT}))
    assert submission.files["z/z/toy.py"] == RIGHT.encode()
    assert submission.notes[-1] == "196 more files were not read."


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_links_are_followed_only_within_a_submission(tmp_path, load):
    source = write_files(tmp_path / "source", {"a/toy.py": RIGHT, "b/src/work.py": "# b"})
    (source / "b/toy.py").symlink_to("src/work.py")
    (source / "b/theirs.py").symlink_to(source / "a/toy.py")
    (source / "b/folder").symlink_to("../a")
    (source / "b/loop").symlink_to("loop")
    os.mkfifo(source / "b/pipe.py")
    (source / "c.py").symlink_to("a/toy.py")
    (source / "d").symlink_to("a")
    found = load({}, "folder")
    assert not any(RIGHT.encode() in found[student].files.values() for student in "bcd")
    assert all("link" in found[student].problem for student in "bcd")
    (source / "b/src/work.py").write_text("def total(v): return 1")
    assert list(load({}, "folder")["b"].files) == ["src/work.py", "toy.py"]


def test_a_hard_link_in_a_tar_is_its_file(alone):
    packed = tar_of({"a/x.txt": RIGHT, link("b/toy.py", "a/x.txt", tarfile.LNKTYPE): ""})
    assert alone("a.tgz", packed).files["b/toy.py"] == RIGHT.encode()


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_zip_names_without_the_unicode_flag(alone, encoding):
    name = "Zoë.py".encode(encoding)
    packed = zip_of({"x" * len(name): RIGHT}).replace(b"x" * len(name), name)
    assert list(alone("a.zip", packed).files) == ["Zoë.py"]


def test_names_that_collide_lose_nothing(alone):
    packed = zip_of({"a.py": "1", "b.py": "2", "d": "3", "d/e": "4", "é": "5", "e\u0301": "6"})
    files = alone("a.zip", packed.replace(b"b.py", b"a.py")).files
    assert b"".join(sorted(files.values())) == b"123456"
    assert not any(other.startswith(f"{path}/") for path in files for other in files)


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not text")
def test_a_name_that_is_not_text_can_be_stored(load):
    (submission,) = load({os.fsdecode(b"Zo\xeb.py"): RIGHT}, "folder").values()
    assert submission.student == "Zo_xeb"
    assert msgspec.json.encode(submission)


@pytest.mark.parametrize("pack", [zip_of, tar_of, lambda files: tar_of(files, "w:xz")])
def test_damage_is_reported_and_never_changes_the_answer(alone, pack):
    packed, chance = pack(ANSWER), random.Random(1)
    for _ in range(150):
        damaged = bytearray(packed)
        damaged[chance.randrange(len(packed))] ^= chance.randrange(1, 256)
        submission = alone("a.tar", bytes(damaged))
        assert submission.problem or list(submission.files.values()) in ([], [RIGHT.encode()])


def test_reading_a_folder_does_not_import_the_archive_readers():
    package = "grader.submission.reading"
    code = f"import sys, {package}.single; sys.exit('{package}.archive' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
