"""An exercise's statement, cut at its headings."""

import re
from dataclasses import dataclass

from grader.course.layout import Exercise
from grader.errors import CourseError


@dataclass
class Section:
    text: str  # Markdown, heading included
    tasks: list[str]  # those that the heading names in backticks


def sections(exercise: Exercise) -> list[Section]:
    """One for each heading of the first or second level."""
    try:
        text = exercise.statement.read_text(encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise CourseError(f"{exercise.statement}:1: {error}") from None
    found = [Section("", [])]
    fenced = False
    for line in text.splitlines(keepends=True):
        fenced ^= line.startswith("```")
        if not fenced and re.match(r"##? ", line):
            named = re.findall(r"`(\w+)", line)
            found.append(Section("", [name for name in named if name in exercise.tasks]))
        found[-1].text += line
    return [section for section in found if section.text.strip()]
