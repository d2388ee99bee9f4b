"""Canvas: `exämplezoë_LATE_4021_88731_hw1-2.ipynb`."""

import re

from grader.platforms.downloads.canvas_repeats import restore_names
from grader.platforms.downloads.part import Part, renamed
from grader.submission.reading.tree import Folder, Node

_FILE = r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?P<entry>text|link)\.html)"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<user>[A-Za-z0-9]{{5}})_{_FILE}")
_NAMED = re.compile(rf"(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<user>[1-9]\d*)_{_FILE}")


def parts(nodes: list[Node]) -> list[Part]:
    found = []
    names: dict[str, set[str]] = {}
    uploads = set()
    for node in (node for node in nodes if not isinstance(node, Folder)):
        anonymous = _ANONYMOUS.fullmatch(node.name)
        if match := anonymous or _NAMED.fullmatch(node.name):
            user, file = match["user"], match["file"] or f"{match['entry']}.html"
            names.setdefault(user, set()).add(match["name"])
            uploads.add((user, file))
            found.append(
                Part(
                    student=user,
                    source=node.name,
                    node=renamed(node, file),
                    name="" if anonymous else match["name"],
                    identifiers={} if anonymous else {"canvas": user},
                    serial=int((match["upload"] or "0")[:18]),
                    late=bool(match["late"]),
                )
            )
    # 2026 is no user in `ada_2026_10_03.py` and `bo_2026_10_03.py`, nor in `s_2026_1_hw.py` and
    # `s_2026_2_hw.py`: a user has one name, and Canvas renames a repeated file.
    shared = sum(len(names[part.student]) > 1 for part in found)
    if 2 * shared > len(found) or len(uploads) <= 0.6 * len(found):
        return []
    restore_names(found)
    return found
