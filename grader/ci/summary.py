"""Summarises a run in Markdown. Text that a student can influence goes inside code fences."""

import re
from collections.abc import Sequence

from grader.ci import wording
from grader.reports.plain import printable
from grader.result import Result

MOST_BYTES = 100_000  # under GitHub's limits for both a step summary and a release's notes
_CUT = "\nThe rest is too long to show here. Run `grade EXERCISE` to see it.\n"


def summary(results: Sequence[Result]) -> str:
    page = f"## {wording.headline(results)}\n\n{wording.PUBLIC_ONLY}\n\n"
    page += "| Exercise | Points | State |\n| --- | --- | --- |\n"
    for result in results:
        page += (
            f"| {_escaped(result.exercise)} | {wording.mark(result)} | {wording.state(result)} |\n"
        )
    failing = [result for result in results if wording.is_red([result])]
    for number, result in enumerate(failing):
        heading = f"\n### {_escaped(result.exercise)}: {wording.mark(result)}\n\n"
        # Share the remaining room equally, so that one long report cannot crowd out the others.
        room = (MOST_BYTES - len(page.encode())) // (len(failing) - number)
        page += heading + _fenced(wording.about_exercise(result), room - len(heading.encode()))
    return page


def _escaped(text: str) -> str:
    return re.sub(r"[^\w ]|_", lambda found: f"&#{ord(found[0])};", printable(text))


def _fenced(text: str, room: int) -> str:
    """Fences the text, cut to `room` bytes. Lines are indented so none can close the fence."""
    body = "".join(f"    {line}\n" for line in text.splitlines()).encode()
    room = max(room - len(_CUT) - 16, 0)
    shown = body[:room].decode(errors="ignore").rstrip()
    return f"```text\n{shown}\n```\n{_CUT if len(body) > room else ''}"
