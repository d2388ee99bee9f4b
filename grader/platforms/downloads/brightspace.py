"""Brightspace: `20417-88213 - Zoë Exämple - Oct 3, 2026 905 PM/hw1.py`, or ` - ` for the `/`."""

import re

from grader.platforms.dates import read_date
from grader.platforms.downloads.part import Part, renamed
from grader.submission.reading.tree import Node

_NAME = re.compile(
    r"(?P<first>\d+)-(?P<second>\d+) ?- (?P<name>.+?) ?- (?P<when>"
    r"(?P<date>(?:(?!- ).)*?\d{4}(?:(?!- ).)*?),?\s(?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)"
    r"(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?)(?: - (?P<file>.+)|\s*)"
)
# Some sites put the student's number or username before the name.
_ACCOUNT = re.compile(r"(?:(?P<account>\S*\d\S*|[a-z._]+) - )?(?P<name>.*)", re.DOTALL)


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
                received=read_date(*match.group("date", "hour", "minute", "half")),
            )
        )
    return found
