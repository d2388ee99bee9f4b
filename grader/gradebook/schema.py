"""The gradebook's file format. docs/reference/gradebook.md describes it for other programs."""

import sqlite3
from pathlib import Path

from grader.errors import UsageError

VERSION = 1
APPLICATION_ID = 0x466D726B  # "Fmrk"

_TABLES = """
CREATE TABLE exercises (
    name TEXT PRIMARY KEY,
    sheet TEXT NOT NULL
);
CREATE TABLE snapshots (
    exercise TEXT NOT NULL,
    path TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (exercise, path)
);
CREATE TABLE gradings (
    id INTEGER PRIMARY KEY,
    exercise TEXT NOT NULL,
    student TEXT NOT NULL,
    key TEXT NOT NULL,
    graded_at TEXT NOT NULL,
    summary TEXT NOT NULL
);
CREATE INDEX gradings_by_student ON gradings (exercise, student);
CREATE TABLE records (
    grading INTEGER PRIMARY KEY REFERENCES gradings,
    result TEXT NOT NULL,
    fingerprints BLOB NOT NULL,
    record BLOB NOT NULL
);
CREATE TABLE receipts (
    exercise TEXT NOT NULL,
    student TEXT NOT NULL,
    work TEXT NOT NULL,
    received TEXT NOT NULL,
    late INTEGER NOT NULL,
    UNIQUE (exercise, student, work, received, late)
);
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    exercise TEXT NOT NULL,
    made_at TEXT NOT NULL,
    made_by TEXT NOT NULL,
    ruling TEXT NOT NULL
);
CREATE TABLE standings (
    exercise TEXT NOT NULL,
    student TEXT NOT NULL,
    grading INTEGER NOT NULL REFERENCES gradings,
    standing TEXT NOT NULL,
    PRIMARY KEY (exercise, student)
);
CREATE TABLE outputs (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,
    size INTEGER NOT NULL
);
"""
_APPEND_ONLY = "".join(
    f"CREATE TRIGGER keep_{table}_{change} BEFORE {change} ON {table} "
    "BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;"
    for table in ("gradings", "records", "receipts", "decisions")
    for change in ("update", "delete")
)


def prepare(database: sqlite3.Connection, path: Path, create: bool) -> None:
    """Refuse any file but a gradebook that this version understands; fill an empty one."""
    (application,) = database.execute("PRAGMA application_id").fetchone()
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        if not create:
            raise UsageError(f"{path} holds no marks yet. Run `grade batch` first.")
        database.executescript(
            f"PRAGMA journal_mode = WAL; BEGIN; {_TABLES} {_APPEND_ONLY} "
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION}; COMMIT;"
        )
    elif application != APPLICATION_ID:
        raise UsageError(f"{path} is another program's database, not a gradebook.")
    elif version > VERSION:
        raise UsageError(
            f"{path} has format {version}, from a newer Fairmark; this one reads up to {VERSION}. "
            "Upgrade Fairmark. The gradebook was not changed."
        )
