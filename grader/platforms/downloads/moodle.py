"""Moodle: `Zoë Exämple_731_assignsubmission_file/hw1.py`, or `_` in place of the `/`."""

import re

from grader.platforms.downloads.part import Part, renamed
from grader.submission.reading.tree import Node

# A team's number stands in the participant's place, and the "Default group" has none.
_NAME = re.compile(
    r"(?P<name>.*?)_(?:(?P<participant>\d+)_)?assignsubmission_[a-z]+(?:_(?P<file>.*))?"
)
_BLIND = re.compile(r"Participant|Teilnehmer\W?in|Participante|Partecipante|Deelnemer")


def parts(nodes: list[Node]) -> list[Part]:
    matches = [(node, match) for node in nodes if (match := _NAME.fullmatch(node.name))]
    # With names hidden, everybody is called "Participant" in the site's language.
    names, numbers = ({match[group] for _, match in matches} for group in ("name", "participant"))
    blind = len(names) == 1 < len(numbers)
    return [
        Part(
            student=match["participant"] or match["name"],
            source=node.name,
            node=renamed(node, match["file"]),
            name="" if blind or _BLIND.fullmatch(match["name"]) else match["name"],
            identifiers={"moodle": match["participant"]} if match["participant"] else {},
        )
        for node, match in matches
    ]


def feedback_folder(source: str) -> str | None:
    """The folder in which Moodle looks for feedback on what it sent under this name."""
    match = _NAME.fullmatch(source)
    if not (match and match["participant"]):
        return None
    if source.endswith(("_assignsubmission_file", "_assignsubmission_file_")):
        return source
    # Moodle splits the name at underscores, and its older versions need the last one.
    return f"{match['name'].replace('_', ' ')}_{match['participant']}_assignsubmission_file_"
