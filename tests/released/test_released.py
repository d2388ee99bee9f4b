"""What a release stored opens whole, through the commands and names that its docs gave."""

import csv
import io
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from classroom import call

from grader.gradebook import Gradebook, final_marks
from grader.result import Result

RELEASES = sorted(Path(__file__).parent.glob("*.zip"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def stored(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def kept(old, new):
    """`new` without the fields that were added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: kept(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(kept, old, new))
    return new


def tables_and_results(folder):
    found = {path: json.loads(path.read_bytes()) for path in folder.glob("*/results/*.json")}
    for path in folder.rglob("grades.csv"):
        found[path] = list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
    return found


def test_results_decode_whole(stored):
    results = [*stored.glob("marks/*/results/*.json"), *stored.glob("answers/*/*.json")]
    assert len(results) == 32
    for path in results:
        old = json.loads(path.read_bytes())
        result = msgspec.json.decode(path.read_bytes(), type=Result)
        assert kept(old, json.loads(result.to_json())) == old


def test_the_gradebook_gives_the_same_files_again(stored):
    before = tables_and_results(stored / "marks")
    for path in before:
        path.unlink()
    call("report", stored / "marks")
    assert kept(before, tables_and_results(stored / "marks")) == before
    assert "The right idea" in (stored / "marks/toy/feedback/s002.html").read_text("utf-8")


def test_the_history_is_whole(stored):
    for student, text in json.loads((stored / "history.json").read_bytes()).items():
        arguments = filter(None, [stored / "marks", student, "--exercise", "toy"])
        assert call("history", *arguments) == text


def test_the_documented_python_interface_reads_the_marks(stored):
    with Gradebook.open(stored / "marks") as book:
        marks = [(m.student, m.status, m.score, m.max_score) for m in final_marks(book, "toy")]
    assert marks[2:6] == [
        ("s003", "graded", 3.8, 11),
        ("s004", "graded", 7.9, 11),
        ("s005", "unreadable", 4, 11),
        ("s006", "missing", 0, 11),
    ]


def test_grading_the_download_again_keeps_every_mark(stored):
    def scores():
        with Gradebook.open(stored / "marks") as book:
            names = ("toy", "exercise3")
            return [(m.student, m.score) for name in names for m in final_marks(book, name)]

    before = scores()
    places = ["--out", stored / "marks", "--roster", stored / "roster.csv"]
    call("batch", "toy", "exercise3", stored / "download", *places, "--course", stored / "course")
    assert scores() == before


@pytest.mark.parametrize("where", ["course", "handout"])
def test_answers_get_the_same_marks_and_diagnoses(stored, where):
    def verdicts(result):
        tasks = result["tasks"]
        checks = [(c["id"], c["status"], c["score"]) for task in tasks for c in task["checks"]]
        return checks, [(task["diagnosis"], task["followed_through"]) for task in tasks]

    for answer in stored.glob("answers/*/*.py"):
        old = json.loads(answer.with_suffix(f".{where}.json").read_bytes())
        arguments = [answer.stem, answer, "--json", "--course", stored / where]
        printed = call(*arguments, expect=int(old["score"] < old["max_score"]))
        assert verdicts(json.loads(printed)) == verdicts(old)


def test_an_old_gradebook_keeps_its_marks_and_gains_files_from_its_download(stored):
    def toy():
        with Gradebook.open(stored / "marks") as book:
            return [(m.score, m.outdated) for m in final_marks(book, "toy") if m.handed_in]

    def batch(source):
        return call("batch", "toy", source, "--out", stored / "marks", *course)

    course, before = ["--course", stored / "course"], [score for score, _ in toy()]
    assert "grade their download again" in call("regrade", stored / "marks", *course)
    assert toy() == [(score, True) for score in before]

    # s002's first attempt, and a report from s001, displace nothing.
    (stored / "old").mkdir()
    (stored / "old/Toy_s001_attempt_2026-10-29-12-00-00_report.pdf").write_bytes(b"%PDF")
    for path in stored.glob("download/Toy_s002_attempt_2026-10-24*"):
        shutil.copy(path, stored / "old")
    batch(stored / "old")
    assert toy() == [(score, True) for score in before]

    batch(stored / "download")
    assert toy() == [(score, False) for score in before]
    assert call("attempts", stored / "marks", "s002", "--exercise", "toy").count("toy.py") == 2


def test_an_old_gradebook_refuses_the_bundled_course(stored):
    arguments = ["exercise3", stored / "download", "--out", stored / "marks"]
    assert "belongs to the course “Frozen course”" in call("batch", *arguments, expect=2)


def test_so_does_one_whose_course_had_no_settings(stored):
    with closing(sqlite3.connect(stored / "marks/gradebook.sqlite")) as database, database:
        database.execute("DELETE FROM snapshots WHERE path = 'course.toml'")
    assert "Cannot find the course" in call("regrade", stored / "marks", expect=2)
