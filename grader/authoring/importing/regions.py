"""Cuts the text between a BEGIN line and an END line out of a cell."""

import re

from grader.authoring.importing.assignment import Assignment


def without(assignment: Assignment, cell: int, source: str, region: str, filler: str = "") -> str:
    """Replaces each region by `filler`. Markers match loosely: a missed one leaks an answer."""
    words = region.replace(" ", r"[ _-]*") + "?" * region.endswith("S")
    lines: list[str] = []
    inside = False
    for line in source.split("\n"):
        marker = re.search(
            rf"(?-i:\b(BEGIN|END)\s+{words})|[#=]\s*(begin|end)\s*{words}", line, re.I
        )
        if marker is None:
            lines += [] if inside else [line]
            continue
        begins = (marker[1] or marker[2]).upper() == "BEGIN"
        if begins == inside:
            fault = "another BEGIN inside it" if begins else "an END but no BEGIN"
            raise assignment.error(cell, f"a {region} region has {fault}")
        inside = begins
        if begins and filler and "NO PROMPT" not in line.upper():
            lines.append(line[: len(line) - len(line.lstrip())] + filler)
    if inside:
        raise assignment.error(cell, f"BEGIN {region} has no END {region}")
    return "\n".join(lines)
