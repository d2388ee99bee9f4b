"""Opens a source notebook and recognises the tool that it was written for."""

import json
import re
from pathlib import Path

from grader.authoring.importing import nbgrader, otter
from grader.authoring.importing.assignment import Assignment, SourceCell, text_of
from grader.errors import UsageError
from grader.submission.notebook import Unreadable, read_cells

MOST_MEGABYTES = 100


def read_assignment(path: Path) -> Assignment:
    if path.stat().st_size > MOST_MEGABYTES << 20:
        raise UsageError(f"{path} is larger than {MOST_MEGABYTES} MB. Clear its figures first.")
    content = path.read_bytes()
    text = content.decode(json.detect_encoding(content), "replace")
    try:
        read_cells(text)  # for its account of what is wrong with a damaged file
        notebook = json.loads(text, strict=False)
        cells = [
            SourceCell(
                number,
                cell["cell_type"],
                text_of(cell["source"]),
                dict(cell.get("metadata") or {}),
                [*map(dict, cell.get("outputs") or [])],
            )
            for number, cell in enumerate(notebook["cells"], 1)
        ]
        metadata = dict(notebook.get("metadata") or {})
        language = dict(metadata.get("kernelspec") or {}).get("language") or "python"
    except Unreadable as cause:
        raise UsageError(f"{path} cannot be read: {cause}.") from None
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{path} is not a valid notebook of format 4 ({error!r}).") from None
    if not str(language).lower().startswith("python"):
        raise UsageError(f"{path} is written in {language}. Only Python can be graded.")
    if otter.recognises(cells):
        return otter.read(path, cells)
    if nbgrader.recognises(cells):
        return nbgrader.read(path, cells)
    if any(re.search(r"^```\s*\nBEGIN QUESTION", cell.source, re.MULTILINE) for cell in cells):
        raise UsageError(f"{path} is in the format of Otter 3 or older. Update it with Otter.")
    raise UsageError(
        f"{path} has neither nbgrader's cell metadata nor Otter's `# BEGIN QUESTION` cells. "
        "Give the source notebook, which holds the solutions."
    )
