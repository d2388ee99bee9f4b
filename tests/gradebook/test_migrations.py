"""An older gradebook is copied, and then migrated wholly or not at all."""

import sqlite3
import zipfile
from contextlib import closing

import pytest
from support import ROOT

from grader.errors import GradeError
from grader.gradebook import Gradebook, final_marks, schema


@pytest.fixture
def folder(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/released/0.1.0.zip") as archive:
        archive.extract("marks/gradebook.sqlite", tmp_path)
    return tmp_path / "marks"


def contents(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0], list(database.iterdump())


def add_steps(monkeypatch, *statements):
    steps = [lambda database, sql=sql: database.execute(sql) for sql in statements]
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, *steps])


@pytest.mark.parametrize("opening", [Gradebook.open, Gradebook.edit])
def test_every_step_runs_once_after_a_copy_is_made(folder, monkeypatch, opening):
    before = contents(folder / "gradebook.sqlite")
    add_steps(monkeypatch, "CREATE TABLE later (x)", "INSERT INTO later VALUES (7)")
    for _ in range(2):
        with opening(folder) as book:
            assert final_marks(book, "toy")[0].score == 10.5
    version, rows = contents(folder / "gradebook.sqlite")
    assert version == len(schema.MIGRATIONS) + 1
    assert rows.count('INSERT INTO "later" VALUES(7);') == 1
    assert contents(folder / "gradebook.format1.sqlite") == before


def test_a_failing_step_leaves_the_gradebook_as_it_was(folder, monkeypatch):
    before = contents(folder / "gradebook.sqlite")
    add_steps(monkeypatch, "DROP TABLE outputs", "INSERT INTO nowhere VALUES (1)")
    with pytest.raises(GradeError, match="nowhere"), Gradebook.open(folder):
        pass
    assert contents(folder / "gradebook.sqlite") == before


def test_the_copy_holds_what_a_crash_left_in_the_log(folder, monkeypatch):
    with closing(sqlite3.connect(folder / "gradebook.sqlite")) as writer:
        writer.execute("INSERT INTO outputs VALUES ('latest', '', 0)")
        writer.commit()
        add_steps(monkeypatch, "CREATE TABLE later (x)")
        with Gradebook.open(folder):
            assert any("latest" in row for row in contents(folder / "gradebook.format1.sqlite")[1])


def test_a_new_gradebook_has_the_tables_of_a_migrated_one(folder, tmp_path, monkeypatch):
    def tables(place):
        version, rows = contents(place / "gradebook.sqlite")
        return version, [row for row in rows if row.startswith("CREATE")]

    add_steps(monkeypatch, "CREATE TABLE later (x)")
    with Gradebook.reserve(tmp_path / "new", create=True), Gradebook.open(folder):
        pass
    assert tables(tmp_path / "new") == tables(folder)
    assert not list((tmp_path / "new").glob("*format*"))
