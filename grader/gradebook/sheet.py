"""Decisions from a spreadsheet: all of them or, if any row is wrong, none."""

from pathlib import Path
from typing import cast, get_args

from grader.errors import UsageError
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import DecisionEditor
from grader.gradebook.rows import Decision, Kind
from grader.platforms.spreadsheet import Table, plain_title, read_table

MOST_COMPLAINTS = 20
_TITLES = {
    "kind": ("decision", "kind"),
    "student": ("student", "student id", "id"),
    "item": ("item", "task", "question"),
    "value": ("value", "points", "mark", "score", "time"),
    "comment": ("comment", "comments", "reason", "feedback"),
    "penalty": ("penalty",),
    "at_most": ("at most",),
    "exercise": ("exercise",),
}
_KNOWN = [title for titles in _TITLES.values() for title in titles]
_IGNORED = ("", "name", "notes")


def enter_sheet(book: Gradebook, path: Path, exercise: str | None, by: str) -> tuple[int, int, int]:
    """How many rows were entered, already in force, and still without a value."""
    table = read_table(path, _KNOWN)
    columns = _columns(table)
    rows = []
    for row in table.records():
        cells = {field: row[column] for field, column in columns.items()}
        spilled = any(row[extra] for extra in range(len(table.titles), len(row.cells)))
        rows.append((row.line, cells.pop("kind").lower(), cells.pop("exercise"), cells, spilled))
    rows.sort(key=lambda row: row[1] != "question")  # marks need their question

    editors: dict[str, DecisionEditor] = {}
    seen: dict[object, tuple[int, Decision]] = {}
    complaints: list[tuple[int, str]] = []
    entered = blank = 0
    for line, kind, named, cells, spilled in rows:
        try:
            if spilled:
                raise UsageError("This row has more cells than the header. Quote any commas.")
            if kind not in get_args(Kind):
                raise UsageError(f"{kind!r} is not one of: {', '.join(get_args(Kind))}.")
            if not (cells["value"] or cells["comment"]):
                blank += 1
                continue
            name = named if named in editors else book.choose_exercise(named or exercise)
            if name not in editors:
                editors[name] = DecisionEditor(book, name, by)
            decision = editors[name].check(cast(Kind, kind), **cells)
            first, earlier = seen.setdefault((name, decision.subject), (line, decision))
            if earlier != decision:
                raise UsageError(f"Line {first} decides the same thing differently.")
            # A sheet is imported again as it grows, without a fresh look at its old rows.
            entered += editors[name].enter(decision, confirms=False)
        except UsageError as error:
            complaints.append((line, str(error)))
    if complaints:
        lines = [f"{path}:{line}: {text}" for line, text in sorted(complaints)[:MOST_COMPLAINTS]]
        raise UsageError(
            "\n".join([f"Nothing was entered. Rows at fault: {len(complaints)}.", *lines])
        )
    return entered, len(rows) - entered - blank, blank


def _columns(table: Table) -> dict[str, int | None]:
    """A column passed over could turn a task's mark into the total, so none is."""
    wanted = "The columns are decision, student, item, value and comment; name and notes may join."
    fields = {plain_title(title): field for field, titles in _TITLES.items() for title in titles}
    columns: dict[str, int | None] = dict.fromkeys(_TITLES)
    for number, title in enumerate(table.titles):
        if plain_title(title) in _IGNORED:
            continue
        field = fields.get(plain_title(title))
        if field is None or columns[field] is not None:
            fault = "is not known" if field is None else "repeats another"
            raise UsageError(f"{table.path}: the column {title!r} {fault}. {wanted}")
        columns[field] = number
    if columns["kind"] is None or columns["value"] is columns["comment"] is None:
        raise UsageError(f"{table.path} lacks a column. {wanted}")
    return columns
