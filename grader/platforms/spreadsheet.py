"""Tables as spreadsheets and learning platforms save them, read and written back the same way."""

import csv
import io
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.errors import UsageError
from grader.platforms.encoding import decode
from grader.platforms.workbook import Sheet, read_sheets
from grader.platforms.worksheet import find_worksheet
from grader.result import format_points

MOST_TABLE_BYTES = 64 << 20
MOST_TITLE_ROWS = 50
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# Narrower, for cells that go back to a platform, where `-` or `+1 day` must stay as it is.
_RUNNABLE = re.compile(r"\s*([=@]|[+-].*[(|!])", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d\d?)?")
_QUOTED_TEXT = re.compile(r'="([^"]*)"')  # how exports keep a spreadsheet from dropping zeros

# Full-width letters, digits and brackets, no-break and wide spaces, and the true minus sign.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    0xA0: 0x20,
    0x3000: 0x20,
    0x2212: 0x2D,
}

Value = str | float | None


@dataclass
class Row:
    line: int
    cells: list[str]
    saved: bytes  # as it stands in the file, with its line ending

    def __getitem__(self, column: int | None) -> str:
        cell = self.cells[column].strip() if column is not None and column < len(self.cells) else ""
        if quoted := _QUOTED_TEXT.fullmatch(cell):
            return quoted[1]
        return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


@dataclass
class Table:
    path: Path
    encoding: str
    separator: str
    preamble: bytes  # the byte-order mark and any title above the header
    header: Row
    rows: list[Row]
    from_workbook: bool = False

    @property
    def upload_name(self) -> str:
        """A name for the filled copy. A workbook goes back as CSV, which every platform takes."""
        return f"{self.path.stem}.csv" if self.from_workbook else self.path.name

    @property
    def titles(self) -> list[str]:
        return [self.header[column] for column in range(len(self.header.cells))]

    def column(self, *names: str) -> int | None:
        """The column with the earliest of these titles, whatever its case and punctuation."""
        titles = [plain_title(title) for title in self.titles]
        return next((titles.index(n) for n in map(plain_title, names) if n in titles), None)

    def records(self) -> Iterator[Row]:
        """The rows below the header, except empty ones and repeats of the header."""
        return (r for r in self.rows if "".join(r.cells).strip() and r.cells != self.header.cells)

    def number(self, row: Row, column: int | None) -> float | None:
        """The number in a cell, or None if it is empty. Any other text is an error."""
        number = parse_number(row[column])
        if number is None and row[column]:
            raise UsageError(f"{self.path}:{row.line}: {row[column]!r} is not a number.")
        return number

    def fill(self, row: Row, column: int, value: Value, decimal: str = ".") -> None:
        """Change one cell, and leave every other byte of the row as it is."""
        body = row.saved.decode(self.encoding).rstrip("\r\n")
        separator = re.escape(self.separator)
        field = rf'{separator}( *"(?:[^"]|"")*"[^{separator}]*|[^{separator}]*)'
        fields = re.findall(field, self.separator + body)
        row.cells += [""] * (column + 1 - len(row.cells))
        text = row.cells[column] = _written(value, decimal)
        quoted = all(field.startswith('"') for field in fields if field) and body.startswith('"')
        if quoted or re.search(rf'["\r\n{separator}]', text):
            text = '"' + text.replace('"', '""') + '"'
        # Some encodings spell one character in two ways, so the row is never encoded again.
        end = len(self.separator.join(fields[: column + 1]).encode(self.encoding))
        start = end - len("".join(fields[column : column + 1]).encode(self.encoding))
        text = self.separator * (column + 1 - len(fields)) + text
        row.saved = row.saved[:start] + text.encode(self.encoding) + row.saved[end:]

    def to_bytes(self) -> bytes:
        return self.preamble + b"".join(row.saved for row in (self.header, *self.rows))


def narrow(text: str) -> str:
    """The text with ASCII in place of the look-alikes that some keyboards type."""
    return text.translate(_TO_ASCII)


def plain_title(title: str) -> str:
    return re.sub(r"[\W_]+", "", narrow(title)).casefold()


def parse_number(text: str) -> float | None:
    """The number in a cell, or None. Marks are small, so a comma is always a decimal one."""
    text = narrow(text).strip()
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def read_table(path: Path, headers: Collection[str]) -> Table:
    """Reads text or an .xlsx workbook.

    The header is the row near the top that has most of `headers` among its titles.
    """
    try:
        with path.open("rb") as stream:
            data = stream.read(MOST_TABLE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > MOST_TABLE_BYTES:
        raise UsageError(f"{path} is larger than {MOST_TABLE_BYTES >> 20} MB.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UsageError(
            f"{path} is an Excel 97-2003 workbook, or has a password. "
            "Save it as .xlsx or CSV, without a password."
        )
    read = _from_workbook if data.startswith(b"PK\3\4") else _from_text
    if table := read(path, data, set(map(plain_title, headers))):
        return table
    names = ", ".join(list(dict.fromkeys(headers))[:6])
    raise UsageError(f"{path} has no header row with a column such as: {names}.")


def _find_header(
    readings: Iterable[tuple[int, str, Sequence[str]]], wanted: set[str]
) -> tuple[int, int, str]:
    """Picks among rows given as (index, separator, cells): its known titles, index, separator."""
    best, start, separator = (0, 0), 0, ","
    for index, candidate, cells in readings:
        fit = (len(wanted.intersection(map(plain_title, cells))), sum(map(bool, cells)))
        # Among equals a wider row wins only over a title line, never over a real header.
        if fit[0] > best[0] or (fit[0] == best[0] > 0 and best[1] == 1 < fit[1]):
            best, start, separator = fit, index, candidate
    return best[0], start, separator


def _readings(lines: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    for index, line in enumerate(lines[:MOST_TITLE_ROWS]):
        for separator in ",;\t|":
            with suppress(csv.Error):
                reader = csv.reader([line], delimiter=separator, skipinitialspace=True)
                yield index, separator, next(reader, [])


def _from_text(path: Path, data: bytes, wanted: set[str]) -> Table | None:
    text, encoding = decode(path, data)
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = list(io.StringIO(text[len(mark) :], newline=""))
    known, start, separator = _find_header(_readings(lines), wanted)
    if not known:  # it may be Moodle's worksheet in another language
        start, separator, _ = max(_readings(lines[:2]), key=_width, default=(0, ",", []))
    source = io.BytesIO(data)

    def saved(part: str) -> bytes:
        return source.read(len(part.encode(encoding)))

    preamble = saved(mark + "".join(lines[:start]))
    rows = [Row(n, cells, saved(part)) for n, cells, part in _rows(path, lines, start, separator)]
    if not known and not find_worksheet([row.cells for row in rows[1:]]):
        return None
    return Table(path, encoding, separator, preamble, rows[0], rows[1:])


def _width(reading: tuple[int, str, list[str]]) -> tuple[bool, int]:
    """The first line that has columns at all wins, split into as many as it can be."""
    index, _, cells = reading
    return index == 0 and len(cells) > 2, len(cells)


def _rows(
    path: Path, lines: list[str], start: int, separator: str
) -> Iterator[tuple[int, list[str], str]]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    first = start
    try:
        for cells in reader:
            end = start + reader.line_num
            text = "".join(lines[first:end])
            if end - first > 1 and text.count('"') % 2:
                raise csv.Error("a quotation mark is never closed")
            yield first + 1, cells, text
            first = end
    except csv.Error as error:
        raise UsageError(f"{path}:{first + 1}: {error}.") from None


def _from_workbook(path: Path, data: bytes, wanted: set[str]) -> Table | None:
    """Reads the sheet whose header fits best, as if it had been saved as "CSV UTF-8"."""
    sheets = read_sheets(path, data)
    found = {}
    for title, sheet in sheets.items():
        top = ((index, ",", cells) for index, cells in enumerate(sheet[:MOST_TITLE_ROWS]))
        known, start, _ = _find_header(top, wanted)
        if known or find_worksheet(sheet[1:]):
            found[title] = known, start
    if not found:
        return None
    title, *others = sorted(found, key=lambda title: -found[title][0])
    if others and found[others[0]][0] == found[title][0]:
        raise UsageError(
            f"{path} has a table on both {title!r} and {others[0]!r}. "
            "Put the rows on one sheet, or hide the sheets that are not meant."
        )
    if others:
        logging.getLogger(__name__).warning(f"{path}: only the sheet {title!r} was read.")
    start = found[title][1]
    rows = list(_sheet_rows(sheets[title], len(sheets[title][start])))
    preamble = "\ufeff".encode() + b"".join(row.saved for row in rows[:start])
    return Table(path, "utf-8", ",", preamble, rows[start], rows[start + 1 :], from_workbook=True)


def _sheet_rows(sheet: Sheet, width: int) -> Iterator[Row]:
    for line, cells in enumerate(sheet, 1):
        cells = [f"'{cell}" if _RUNNABLE.match(cell) else cell for cell in cells]
        cells += [""] * (width - len(cells))
        text = io.StringIO()
        csv.writer(text).writerow(cells)
        yield Row(line, cells, text.getvalue().encode() if any(cells) else b"")


def _written(value: Value, decimal: str = ".") -> str:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value is None else format_points(value).replace(".", decimal)


def csv_bytes(rows: Iterable[Iterable[Value]]) -> bytes:
    """A new CSV file. Text never becomes a formula, and None is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerows([_written(value) for value in row] for row in rows)
    return text.getvalue().encode()
