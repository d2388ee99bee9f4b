"""Tables as spreadsheets and learning platforms save them, read and written back the same way."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.errors import UsageError
from grader.result import format_points

MOST_TABLE_BYTES = 64 << 20
MOST_TITLE_ROWS = 50
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d\d?)?")
_QUOTED_TEXT = re.compile(r'="([^"]*)"')  # how exports keep a spreadsheet from dropping zeros

Value = str | float | None


@dataclass
class Row:
    line: int
    cells: list[str]
    text: str  # as it stands in the file, with its line ending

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
    preamble: str  # the byte-order mark and any title above the header
    header: Row
    rows: list[Row]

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
        """None for an empty cell."""
        number = parse_number(row[column])
        if number is None and row[column]:
            raise UsageError(f"{self.path}:{row.line}: {row[column]!r} is not a number.")
        return number

    def fill(self, row: Row, column: int, value: Value, decimal: str = ".") -> None:
        """Change one cell, and leave every other character of the row as it is."""
        body = row.text.rstrip("\r\n")
        separator = re.escape(self.separator)
        field = rf'{separator}( *"(?:[^"]|"")*"[^{separator}]*|[^{separator}]*)'
        fields = re.findall(field, self.separator + body)
        for cells in (fields, row.cells):
            cells += [""] * (column + 1 - len(cells))
        text = row.cells[column] = _written(value, decimal)
        quoted = all(field.startswith('"') for field in fields if field) and body.startswith('"')
        if quoted or re.search(rf'["\r\n{separator}]', text):
            text = '"' + text.replace('"', '""') + '"'
        fields[column] = text
        row.text = self.separator.join(fields) + row.text[len(body) :]

    def to_bytes(self) -> bytes:
        rows = (row.text for row in (self.header, *self.rows))
        return (self.preamble + "".join(rows)).encode(self.encoding)


def plain_title(title: str) -> str:
    return re.sub(r"[\W_]+", "", title).casefold()


def parse_number(text: str) -> float | None:
    """Marks are small, so a comma is always a decimal one."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def read_table(path: Path, headers: Collection[str]) -> Table:
    """The header is the row near the top that has most of `headers` among its titles."""
    text, encoding = _read_text(path)
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = list(io.StringIO(text[len(mark) :], newline=""))
    wanted = set(map(plain_title, headers))
    best, start, separator = (0, 0), 0, ","
    for index, line in enumerate(lines[:MOST_TITLE_ROWS]):
        for candidate in ",;\t|":
            try:
                cells = next(csv.reader([line], delimiter=candidate, skipinitialspace=True), [])
            except csv.Error:
                continue
            fit = (len(wanted.intersection(map(plain_title, cells))), sum(map(bool, cells)))
            # Among equals a wider row wins only over a title line, never over a real header.
            if fit[0] > best[0] or (fit[0] == best[0] > 0 and best[1] == 1 < fit[1]):
                best, start, separator = fit, index, candidate
    if not best[0]:
        names = ", ".join(list(dict.fromkeys(headers))[:6])
        raise UsageError(f"{path} has no header row with a column such as: {names}.")
    header, *rows = _rows(path, lines, start, separator)
    return Table(path, encoding, separator, mark + "".join(lines[:start]), header, rows)


def _read_text(path: Path) -> tuple[str, str]:
    try:
        with path.open("rb") as stream:
            data = stream.read(MOST_TABLE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > MOST_TABLE_BYTES:
        raise UsageError(f"{path} is larger than {MOST_TABLE_BYTES >> 20} MB.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f'{path} is a workbook or an archive. Save the sheet as "CSV UTF-8".')
    # These codecs keep the byte-order mark as a character, so it is written back as it came.
    marked = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    encoding = marked.get(data[:2], "utf-8")
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f'{path}:{line}: this is not UTF-8. Save it as "CSV UTF-8".') from None


def _rows(path: Path, lines: list[str], start: int, separator: str) -> Iterator[Row]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    first = start
    try:
        for cells in reader:
            end = start + reader.line_num
            text = "".join(lines[first:end])
            if end - first > 1 and text.count('"') % 2:
                raise csv.Error("a quotation mark is never closed")
            yield Row(first + 1, cells, text)
            first = end
    except csv.Error as error:
        raise UsageError(f"{path}:{first + 1}: {error}.") from None


def _written(value: Value, decimal: str = ".") -> str:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value is None else format_points(value).replace(".", decimal)


def csv_bytes(rows: Iterable[Iterable[Value]]) -> bytes:
    """A new CSV file. Text never becomes a formula, and None is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerows([_written(value) for value in row] for row in rows)
    return text.getvalue().encode()
