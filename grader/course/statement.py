"""An exercise's statement, cut at its headings."""

import re
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from grader.course.layout import Exercise
from grader.course.source.assignment import SourceCell, text_of
from grader.errors import CourseError


class Section(Struct):
    text: str  # Markdown, heading included
    # Those that the heading names in backticks.
    tasks: list[str] = []
    questions: list[str] = []


def sections(exercise: Exercise) -> list[Section]:
    """One for each heading of the first or second level, or for each task of a source notebook."""
    if exercise.assignment is None:
        return sections_in(exercise, exercise.statement)
    prose = (c for c in exercise.assignment.cells if c.kind == "markdown" and not c.is_answer)
    return [
        Section(
            "\n\n".join(with_attachments(cell, cell.given) for cell in cells),
            [task] * (task in exercise.tasks),
            [question] * bool(question),
        )
        for (task, question), cells in groupby(prose, lambda cell: (cell.task, cell.question))
    ]


def sections_in(exercise: Exercise, path: Path) -> list[Section]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise CourseError(f"{path}:1: {error}") from None
    found = [Section("")]
    fenced = False
    for line in text.splitlines(keepends=True):
        fenced ^= line.startswith("```")
        if not fenced and re.match(r"##? ", line):
            tasks = [name for name in re.findall(r"`(\w+)", line) if name in exercise.tasks]
            questions = [name for name in exercise.questions if f"`{name}`" in line]
            found.append(Section("", tasks, questions))
        found[-1].text += line
    return [section for section in found if section.text.strip()]


def with_attachments(cell: SourceCell, text: str) -> str:
    """The cell's text, with its attached pictures written into it."""

    def embed(found: re.Match[str]) -> str:
        bundle = cell.attachments.get(unquote(found[1]))
        for mime, data in bundle.items() if isinstance(bundle, dict) else ():
            if re.fullmatch(r"image/(png|jpeg|gif|webp)", mime):
                return f"data:{mime};base64,{''.join(text_of(data).split())}"
        return found[0]

    return re.sub(r"""attachment:([^)"'\n]+?)(?=[)"']| ")""", embed, text)
