"""Canvas: `exämplezoë_LATE_4021_88731_hw1-2.ipynb`."""

import re

from grader.intake.layouts.part import Part, renamed
from grader.intake.tree import Node, is_archive

_FILE = r"(?:[1-9]\d*_(?P<file>.+)|(?P<entry>text|link)\.html)"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<user>[A-Za-z0-9]{{5}})_{_FILE}")
_NAMED = re.compile(rf"(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<user>[1-9]\d*)_{_FILE}")
# Canvas adds this to a name that the student has uploaded before.
_REPEAT = re.compile(r"-([1-7]|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.py$)")


def parts(nodes: list[Node]) -> list[Part]:
    found = []
    names: dict[str, set[str]] = {}
    for node in nodes:
        anonymous = _ANONYMOUS.fullmatch(node.name)
        if match := anonymous or _NAMED.fullmatch(node.name):
            user, file = match["user"], match["file"] or f"{match['entry']}.html"
            names.setdefault(user, set()).add(match["name"])
            found.append(
                Part(
                    student=user,
                    source=node.name,
                    node=renamed(node, file if is_archive(node) else _original(file)),
                    name="" if anonymous else match["name"],
                    identifiers={} if anonymous else {"canvas": user},
                    late=bool(match["late"]),
                )
            )
    # In `ada_2026_10_03.py` and `bo_2026_10_03.py` the number is no user's.
    shared = sum(len(names[part.student]) > 1 for part in found)
    return [] if 2 * shared > len(found) else found


def _original(file: str) -> str:
    """`helpers-1.py` cannot be imported, but in `exercise-3.py` the number is the student's."""
    return file if re.match(r"(?i)exercise-\d\.py$", file) else _REPEAT.sub("", file)
