"""Turns the notebook's Markdown into a statement, with a heading before each task."""

import re
from collections.abc import Collection, Mapping

from grader.authoring.importing.assignment import Assignment, Code, Prose

_FENCED = re.compile(r"(^```.*?^```)", re.MULTILINE | re.DOTALL)


def title_of(assignment: Assignment) -> str:
    prose = (block.text for block in assignment.blocks if isinstance(block, Prose))
    heading = re.search(r"^# +(.*\w.*)", _FENCED.sub("", "\n".join(prose)), re.MULTILINE)
    return heading[1].strip() if heading else assignment.path.stem


def statement_of(assignment: Assignment, tasks: Mapping[Code, Collection[str]]) -> str:
    """Returns README.md. `tasks` maps each code cell to the tasks that are answered in it."""
    title = title_of(assignment)
    parts = [f"# {title}"]
    start = len(parts)  # of the prose since the last heading, answer or test
    for block in assignment.blocks:
        if isinstance(block, Prose):
            text = re.sub(rf"^# +{re.escape(title)}\s*$", "", block.text, flags=re.MULTILINE)
            if re.search(r"^#+ ", _FENCED.sub("", text), re.MULTILINE):
                start = len(parts)
            elif len(parts) == 1 and text != block.text:
                start += 1  # the introduction belongs to no task
            parts.append(_demoted(text).strip("\n"))
            continue
        if isinstance(block, Code) and tasks.get(block):
            parts.insert(start, "## " + ", ".join(f"`{task}`" for task in tasks[block]))
        if not isinstance(block, Code) or block.given != block.solved or not block.question:
            start = len(parts)
    return "\n\n".join(filter(str.strip, parts)) + "\n"


def _demoted(text: str) -> str:
    """Lowers `#` and `##` headings to `###`, since they would end the task's section."""
    pieces = _FENCED.split(text)
    pieces[::2] = [re.sub(r"^##? ", "### ", piece, flags=re.MULTILINE) for piece in pieces[::2]]
    return "".join(pieces)
