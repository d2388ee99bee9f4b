"""Which platform exported a gradebook, and which of its columns take marks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from grader.errors import UsageError
from grader.platforms.identity import Platform
from grader.platforms.people import is_canvas, participant_column, worksheet_of
from grader.platforms.spreadsheet import Table, narrow, parse_number, plain_title
from grader.submission.choice import is_named_for

_CANVAS = re.compile(r"(?P<name>.*) \(\d+\)", re.DOTALL)
_BLACKBOARD = re.compile(r"(?P<name>.*?)(?: \[[^:\[]*: ?(?P<most>[^\]]*)\])? ?\|\d+")
# How Blackboard displays a column, which it writes after the total.
_SCORE = re.compile(r"(?i) (Score|Punktwert|Punktzahl|Note|Puntuación|Pontuação|Punteggio|分数)$")
_PERCENTAGE = re.compile(r"(?i) (Percent\w*|Pro[cz]ent\w*|Pourcentage|Porcenta\w+|百分比)$")
_BRIGHTSPACE = re.compile(
    r"(?P<name>.*) Points Grade(?: <(?:.*?Max ?Points: ?(?P<most>[^ >]+))?.*>)?", re.IGNORECASE
)
_MOODLE = re.compile(r"(?:[^:]+: )?(?P<name>.*) \((?P<display>Real|Percentage)\)")
_WORKSHEET_GRADES = ("Grade", "Bewertung", "Note", "Calificación", "Valutazione", "Nota", "Cijfer")


@dataclass(frozen=True)
class Column:
    index: int
    name: str  # without what the platform adds to the title
    most: str = ""  # its maximum as the file gives it, if it does

    @property
    def maximum(self) -> float | None:
        """The points to scale to, or None if the file gives none."""
        most = parse_number(self.most)
        if _PERCENTAGE.search(self.most):
            raise UsageError(
                f"The column {self.name!r} is shown as a percentage ({self.most}), so a number in "
                "it could be points or per cent. Set its primary display to Score and export "
                "again, or state the full mark with --out-of."
            )
        if self.most and (most is None or re.fullmatch(r"[1-9]\d{0,2},\d{3}", self.most)):
            raise UsageError(
                f"The maximum of the column {self.name!r} is given as {self.most!r}, which is "
                "not plainly a number of points. State it with --out-of."
            )
        return most or None


def gradebook_columns(table: Table) -> tuple[Platform, list[Column]]:
    """The platform, and the columns that take marks. Totals and other computed ones do not."""
    if is_canvas(table):
        return Platform.CANVAS, _canvas(table)
    if participant_column(table) is not None:
        worksheet = worksheet_of(table)
        grade = worksheet.grade if worksheet else table.column(*_WORKSHEET_GRADES)
        return Platform.MOODLE, [] if grade is None else [_worksheet_column(table, grade)]
    if found := _matching(table, _BRIGHTSPACE):
        return Platform.BRIGHTSPACE, [Column(i, m["name"], m["most"] or "") for i, m in found]
    if found := _matching(table, _BLACKBOARD):
        columns = [Column(i, m["name"], _blackboard_maximum(m["most"] or "")) for i, m in found]
        # A total's maximum reads "up to 20".
        return Platform.BLACKBOARD, [c for c in columns if not c.most[:1].isalpha()]
    if found := _matching(table, _MOODLE):
        return Platform.MOODLE, [
            Column(i, m["name"], "100" if m["display"] == "Percentage" else "")
            for i, m in found
            if not m["name"].endswith(" total")
        ]
    return Platform.PLAIN, []


def _matching(table: Table, pattern: re.Pattern[str]) -> list[tuple[int, re.Match[str]]]:
    return [
        (i, m) for i, title in enumerate(table.titles) if (m := pattern.fullmatch(narrow(title)))
    ]


def _blackboard_maximum(stated: str) -> str:
    """Out of 100, points and per cent are the same number."""
    total = _PERCENTAGE.sub("", stated)
    return total if parse_number(total) == 100 else _SCORE.sub("", stated)


def _canvas(table: Table) -> list[Column]:
    first = table.column("Student", "LastName")
    maximums = next(
        (row for row in table.rows if "pointspossible" in plain_title(row[first])), None
    )
    found = _matching(table, _CANVAS)
    columns = [Column(i, m["name"], maximums[i] if maximums else "") for i, m in found]
    return [column for column in columns if column.most != "(read only)"]


def _worksheet_column(table: Table, index: int) -> Column:
    """The maximum, or the scale, follows the grade in every language."""
    stated = table.column("Maximum grade")
    most = next(table.records())[index + 1 if stated is None else stated]
    return Column(index, table.titles[index], most)


def column_called(table: Table, name: str) -> Column:
    """The column with this title in the file, or this name on the platform."""
    platform, columns = gradebook_columns(table)
    wanted = plain_title(name)
    titled = [i for i, title in enumerate(table.titles) if plain_title(title) == wanted]
    found = [c for c in columns if c.index in titled or plain_title(c.name) == wanted]
    if not found and not columns:
        worksheet = platform is Platform.MOODLE
        found = [_worksheet_column(table, i) if worksheet else Column(i, name) for i in titled]
    if len(found) != 1:
        count = "several columns" if found else "no column for marks"
        raise UsageError(f"{table.path} has {count} called {name!r}. {choices(table)}")
    return found[0]


def column_for(columns: list[Column], exercise: str, titles: Iterable[str]) -> Column | None:
    """The one column that is named after the exercise, or has one of these titles."""
    wanted = set(map(plain_title, titles)) - {""}
    found = [
        column
        for column in columns
        if is_named_for(column.name.replace("/", " "), exercise)
        or plain_title(column.name) in wanted
    ]
    return found[0] if len(found) == 1 else None


def choices(table: Table) -> str:
    _, columns = gradebook_columns(table)
    titles = [table.titles[column.index] for column in columns] or table.titles
    return f"Name one with --column: {', '.join(map(repr, titles))}."
