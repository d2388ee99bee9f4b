"""Dates as platforms write them for people."""

import re
from datetime import datetime

_MONTHS = (  # English, French, Spanish, Portuguese, Dutch and German
    *("jan|ene", "f[eé][bv]", "m[aä]r|maa|mrt", "a[pvb]r", "ma[yi]|mei", "jun|juin"),
    *("jul|juil", "aug|ao[uû]|ago", "se[pt]", "o[cku]t", "nov", "d[eéi][cz]"),
)


def read_date(date: str, hour: str, minute: str, half: str | None) -> datetime | None:
    """`half` is the A of AM or the P of PM. None if the date could be either of two days."""
    date = date.lower()
    months = [n for n, month in enumerate(_MONTHS, 1) if re.search(rf"\b(?:{month})", date)]
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
    try:
        if months:
            (month,), (day, year) = months, sorted(numbers)
        else:
            year, month, day = numbers  # 03-10-2026 fails here
        return datetime(year, month, day, hours, int(minute))
    except (ValueError, OverflowError):
        return None
