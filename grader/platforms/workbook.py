"""The cells of an Excel workbook, as text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from grader.errors import UsageError

MOST_UNPACKED_BYTES = 256 << 20
MOST_CELLS = 5_000_000

Sheet = list[list[str]]


def read_sheets(path: Path, data: bytes) -> dict[str, Sheet]:
    """The visible sheets, by title. A formula gives the value that was saved with it."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
        if not any(part.filename.startswith("xl/") for part in parts):
            raise UsageError(f"{path} is not an .xlsx workbook. Save the sheet as .xlsx or CSV.")
        if sum(part.file_size for part in parts) > MOST_UNPACKED_BYTES:
            raise UsageError(f"{path} unpacks to more than {MOST_UNPACKED_BYTES >> 20} MB.")
        with warnings.catch_warnings(action="ignore"):  # of styles and such, which are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: list(_rows(path, sheet)) for sheet in visible}
    except UsageError:
        raise
    except Exception as error:  # the reader lets through whatever damaged bytes cause
        raise UsageError(f"{path} is a damaged workbook ({error}). Save it again.") from None


def _rows(path: Path, sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state a size that leaves rows out
    cells = 0
    for row in sheet.iter_rows():
        cells += len(row) + 1
        if cells > MOST_CELLS:
            raise UsageError(f"{path}: {sheet.title!r} has more than {MOST_CELLS:,} cells.")
        texts = [_text(cell.value, cell.number_format or "") for cell in row]
        while texts and not texts[-1]:
            texts.pop()
        yield texts


def _text(value: object, style: str) -> str:
    """Excel keeps a typed `10%` as 0.1 and may keep `007` as 7, so the cell's format counts."""
    if isinstance(value, datetime):
        # A day alone is not the same deadline as that day's first minute.
        timed = "h" in style.lower() or value != datetime(value.year, value.month, value.day)
        return value.isoformat(" ", "seconds") if timed else value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if "%" in re.sub(r'"[^"]*"|\\.', "", style):
        return f"{value * 100:.15g}%"
    text = str(value) if isinstance(value, int) else f"{value:.15g}"
    return text.zfill(len(style)) if set(style) == {"0"} and text.isdigit() else text
