"""What a Moodle grading worksheet says about each submission."""

import re
from datetime import datetime

from grader.platforms.dates import read_date
from grader.platforms.people import participant_column
from grader.platforms.spreadsheet import Row, Table

_DRAFT = re.compile(
    r"\W*(draft|entwurf|brouillon|borrador|bozza|rascunho|concept|черновик|zirriborro|草稿|下書き)",
    re.IGNORECASE,
)
_TIME = re.compile(r"(?P<date>.+?),? (?P<hour>\d\d?):(?P<minute>\d\d)(?:\s?(?P<half>[AP])M)?", re.I)


class WorksheetStatus:
    """Reads drafts and times of submission. A table that is no worksheet gives none."""

    def __init__(self, table: Table) -> None:
        self._is_one = participant_column(table) is not None
        # In every language the submission's time has the first title that ends in brackets.
        bracketed = [n for n, title in enumerate(table.titles) if title.endswith((")", "）"))]
        self._time = table.column("Last modified (submission)")
        if self._time is None and len(bracketed) == 2:
            self._time = bracketed[0]
        status = table.column("Status")
        self._statuses = range(1, min(6, len(table.titles))) if status is None else [status]
        self._translated = status is None

    def is_draft(self, row: Row) -> bool:
        """Where the column's title is not known, the brackets tell a status from a name."""
        cells = (row[column] for column in self._statuses) if self._is_one else ()
        return any(
            _DRAFT.match(c) and (not self._translated or "(" in c or "（" in c) for c in cells
        )

    def received(self, row: Row) -> datetime | None:
        """In the zone of whoever downloaded the worksheet."""
        found = _TIME.fullmatch(row[self._time]) if self._is_one else None
        if not found:
            return None
        date = re.sub(
            r"(?i)^(mardi|martes|martedì|maandag)", "", found["date"]
        )  # these days are not March
        return read_date(date, found["hour"], found["minute"], found["half"])
