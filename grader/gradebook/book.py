"""Reads and writes the SQLite file. Nothing is kept until `commit`."""

import sqlite3
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

import msgspec
from msgspec.json import decode

from grader.errors import GradeError, UsageError
from grader.gradebook import schema
from grader.gradebook.rows import Decision, Enrolment, ExerciseInfo, Grading, Receipt, Summary
from grader.result import Record, Result

FILE_NAME = "gradebook.sqlite"


class Gradebook:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._run = database.execute
        self.commit = database.commit

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Self]:
        """For reading. What it shows stays the same while a run goes on writing."""
        with _connect(_existing(folder), create=False) as database:
            database.execute("BEGIN")
            yield cls(folder, database)

    @classmethod
    @contextmanager
    def edit(cls, folder: Path, create: bool = False) -> Iterator[Self]:
        """For the folder's one writer. Waits while there is another."""
        path = folder / FILE_NAME if create else _existing(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with _sole_writer(folder), _connect(path, create) as database:
            # A power cut may lose the last few gradings, which the next run repeats.
            database.execute("PRAGMA synchronous = NORMAL")
            yield cls(folder, database)
            database.commit()

    def exercises(self) -> dict[str, ExerciseInfo]:
        rows = self._run("SELECT name, sheet FROM exercises ORDER BY length(name), name")
        return {name: decode(info, type=ExerciseInfo) for name, info in rows}

    def choose_exercise(self, given: str | None) -> str:
        names = list(self.exercises())
        if not names:
            raise UsageError(f"{self.folder} holds no marks yet. Run `grade batch` first.")
        if given in names or (given is None and len(names) == 1):
            return given or names[0]
        raise UsageError(f"{self.folder} holds {', '.join(names)}. Name one with --exercise.")

    def put_exercise(self, exercise: str, info: ExerciseInfo) -> None:
        self._run("REPLACE INTO exercises VALUES (?, ?)", [exercise, _json(info)])

    def snapshot(self, exercise: str) -> dict[str, bytes]:
        """The course's files that reports need, by their path in the course."""
        return dict(self._run("SELECT path, content FROM snapshots WHERE exercise = ?", [exercise]))

    def put_snapshot(self, exercise: str, files: dict[str, bytes]) -> None:
        self._run("DELETE FROM snapshots WHERE exercise = ?", [exercise])
        for path, content in files.items():
            self._run("INSERT INTO snapshots VALUES (?, ?, ?)", [exercise, path, content])

    def enrolments(self, exercise: str) -> dict[str, tuple[Enrolment, Grading]]:
        """Each student, with the grading that counts."""
        rows = self._run(
            "SELECT s.student, standing, id, key, summary FROM standings s "
            "JOIN gradings ON id = grading WHERE s.exercise = ? ORDER BY s.student",
            [exercise],
        )
        return {
            student: (
                decode(enrolment, type=Enrolment),
                Grading(n, key, decode(brief, type=Summary)),
            )
            for student, enrolment, n, key, brief in rows
        }

    def put_enrolment(
        self, exercise: str, student: str, grading: int, enrolment: Enrolment
    ) -> None:
        row = [exercise, student, grading, _json(enrolment)]
        self._run("REPLACE INTO standings VALUES (?, ?, ?, ?)", row)

    def drop_enrolment(self, exercise: str, student: str) -> None:
        self._run("DELETE FROM standings WHERE exercise = ? AND student = ?", [exercise, student])

    def add_grading(
        self, exercise: str, key: str, summary: Summary, record: Record, fingerprints: bytes
    ) -> Grading:
        row = [exercise, record.result.student, key, _now(), _json(summary)]
        number = self._run("INSERT INTO gradings VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        assert number is not None
        whole = zlib.compress(msgspec.json.encode(record), 1)
        details = [number, _json(record.result), fingerprints, whole]
        self._run("INSERT INTO records VALUES (?, ?, ?, ?)", details)
        return Grading(number, key, summary)

    def gradings(self, exercise: str, student: str) -> list[tuple[str, Summary]]:
        """Every one that there has been, oldest first, with its time."""
        query = "SELECT graded_at, summary FROM gradings WHERE exercise = ? AND student = ?"
        rows = self._run(f"{query} ORDER BY id", [exercise, student])
        return [(time, decode(summary, type=Summary)) for time, summary in rows]

    def record(self, grading: int) -> Record:
        (whole,) = self._run("SELECT record FROM records WHERE grading = ?", [grading]).fetchone()
        return decode(zlib.decompress(whole), type=Record)

    def result(self, grading: int) -> Result:
        (text,) = self._run("SELECT result FROM records WHERE grading = ?", [grading]).fetchone()
        return decode(text, type=Result)

    def fingerprints(self, grading: int) -> bytes:
        query = "SELECT fingerprints FROM records WHERE grading = ?"
        return bytes(self._run(query, [grading]).fetchone()[0])

    def add_receipt(self, exercise: str, student: str, work: str, receipt: Receipt) -> None:
        received = receipt.received.isoformat() if receipt.received else ""
        row = [exercise, student, work, received, receipt.late]
        self._run("INSERT OR IGNORE INTO receipts VALUES (?, ?, ?, ?, ?)", row)

    def receipts(self, exercise: str) -> dict[tuple[str, str], list[Receipt]]:
        """By student and work: each time that those very contents were seen to arrive."""
        found: dict[tuple[str, str], list[Receipt]] = defaultdict(list)
        query = "SELECT student, work, received, late FROM receipts WHERE exercise = ?"
        for student, work, received, late in self._run(query, [exercise]):
            time = datetime.fromisoformat(received) if received else None
            found[student, work].append(Receipt(time, bool(late)))
        return found

    def add_decision(self, exercise: str, decision: Decision, made_by: str) -> None:
        row = [exercise, _now(), made_by, _json(decision)]
        self._run("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?)", row)

    def decisions(self, exercise: str) -> list[tuple[str, str, Decision]]:
        """Every one that there has been, oldest first, with when and by whom it was made."""
        query = "SELECT made_at, made_by, ruling FROM decisions WHERE exercise = ? ORDER BY id"
        rows = self._run(query, [exercise])
        return [(time, by, decode(decision, type=Decision)) for time, by, decision in rows]

    def outputs(self) -> dict[str, tuple[str, int]]:
        """The files written beside the gradebook: what each was made from, and its size."""
        return {path: (stamp, size) for path, stamp, size in self._run("SELECT * FROM outputs")}

    def put_output(self, path: str, stamp: str, size: int) -> None:
        self._run("REPLACE INTO outputs VALUES (?, ?, ?)", [path, stamp, size])

    def drop_outputs(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._run("DELETE FROM outputs WHERE path = ?", [path])


def _existing(folder: Path) -> Path:
    if not (folder / FILE_NAME).is_file():
        raise UsageError(f"{folder} has no {FILE_NAME}. Name the --out folder of `grade batch`.")
    return folder / FILE_NAME


@contextmanager
def _sole_writer(folder: Path) -> Iterator[None]:
    """The system's own lock, which ends with its holder however that ends."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / ".lock")
    try:
        held = lock.acquire(timeout=0.2)
    except Timeout:
        print(f"Waiting for another command that is writing to {folder}.", file=sys.stderr)
        held = lock.acquire()
    with held:
        yield


@contextmanager
def _connect(path: Path, create: bool) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            schema.prepare(database, path, create)
            yield database
    except sqlite3.OperationalError as error:
        raise GradeError(f"{path}: {error}. Mend that, then run the same command again.") from None
    except sqlite3.DatabaseError as error:
        raise UsageError(f"{path} is damaged, or is not a gradebook: {error}.") from None


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
