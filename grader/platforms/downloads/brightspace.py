"""Brightspace: `20417-88213 - Zoë Exämple - Oct 3, 2026 905 PM/hw1.py`, or ` - ` for the `/`."""

import re
from datetime import datetime

from grader.platforms.downloads.part import Part, renamed
from grader.submission.reading.tree import Node

_NAME = re.compile(
    r"(?P<first>\d+)-(?P<second>\d+) ?- (?P<name>.+?) ?- (?P<when>"
    r"(?P<date>(?:(?!- ).)*?\d{4}(?:(?!- ).)*?),?\s(?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)"
    r"(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?)(?: - (?P<file>.+)|\s*)"
)
# Some sites put the student's number or username before the name.
_ACCOUNT = re.compile(r"(?:(?P<account>\S*\d\S*|[a-z._]+) - )?(?P<name>.*)", re.DOTALL)
_MONTHS = (  # English, French, German, Spanish, Portuguese and Dutch
    *("jan|ene", "f[eé][bv]", "m[aä]r|maa|mrt", "a[pvb]r", "ma[yi]|mei", "jun|juin"),
    *("jul|juil", "aug|ao[uû]|ago", "se[pt]", "o[cku]t", "nov", "d[eéi][cz]"),
)


def parts(nodes: list[Node]) -> list[Part]:
    matches = [(node, match) for node in nodes if (match := _NAME.fullmatch(node.name))]
    # One number is the student's and the other the assignment's.
    user = max(("first", "second"), key=lambda group: len({match[group] for _, match in matches}))
    found = []
    for node, match in matches:
        who = _ACCOUNT.match(match["name"].strip())
        assert who
        known = {"brightspace": match[user], "account": who["account"]}
        found.append(
            Part(
                student=match[user],
                source=node.name,
                node=renamed(node, match["file"]),
                name=who["name"],
                identifiers={kind: value for kind, value in known.items() if value},
                attempt=match["when"],
                received=_time(match),
            )
        )
    return found


def _time(match: re.Match[str]) -> datetime | None:
    date = match["date"].lower()
    months = [n for n, month in enumerate(_MONTHS, 1) if re.search(rf"\b(?:{month})", date)]
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] in "Pp")
    try:
        if months:
            (month,), (day, year) = months, sorted(numbers)
        else:
            year, month, day = numbers  # 03-10-2026 could be either of two days, and fails here
        return datetime(year, month, day, hour, int(match["minute"]))
    except (ValueError, OverflowError):
        return None
