"""Reads the cells of a notebook of any version, asking nothing of ids, metadata or kernel."""

import base64
import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from grader.result import Cell, Image

MOST_IMAGE_BYTES = 8 << 20  # of saved figures kept for the feedback page
_BITMAPS: tuple[Literal["image/png", "image/jpeg", "image/gif"], ...] = (
    "image/png",
    "image/jpeg",
    "image/gif",
)


class Unreadable(Exception):
    """A file is neither Python nor a notebook. The message names the cause."""


def read_cells(text: str) -> list[Cell]:
    """Code and Markdown cells, numbered by their place among all cells."""
    cells = []
    room = MOST_IMAGE_BYTES
    for number, cell in enumerate(_raw_cells(text), 1):
        kind = cell.get("cell_type")
        if kind not in ("code", "markdown"):
            continue
        images = []
        for image in _images(cell):
            room -= len(image.data)
            if room > 0:
                images.append(image)
        source = _text(cell.get("source")).replace("\r\n", "\n").replace("\r", "\n")
        cells.append(Cell(number=number, kind=kind, source=source, images=images))
    return cells


def _raw_cells(text: str) -> list[dict[str, Any]]:
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if conflict := re.search(r"^<{7}", text, re.MULTILINE):
            line = text.count("\n", 0, conflict.start()) + 1
            raise Unreadable(f"it holds an unresolved merge conflict at line {line}") from None
        if text.lstrip().startswith("<"):
            raise Unreadable("it is a web page, not a notebook; download the .ipynb") from None
        raise Unreadable(f"it is cut short or is not a notebook's JSON ({error})") from None
    if isinstance(notebook, dict) and "worksheets" in notebook:
        notebook = _upgraded(notebook)
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise Unreadable("it is JSON, but has no list of cells")
    return _dicts(notebook["cells"])


def _upgraded(notebook: dict[str, Any]) -> Any:
    import nbformat

    try:
        reader: Any = nbformat.reader
        old = reader.reads(json.dumps({"metadata": {}, "nbformat": 3} | notebook))
        return nbformat.convert(old, 4)  # type: ignore[no-untyped-call]
    except Exception as error:  # nbformat lets through whatever a damaged notebook causes
        raise Unreadable(f"it is an old notebook that cannot be converted ({error})") from None


def _images(cell: dict[str, Any]) -> Iterator[Image]:
    attachments = cell.get("attachments")
    bundles = [output.get("data") for output in _dicts(cell.get("outputs"))]
    bundles += attachments.values() if isinstance(attachments, dict) else []
    for bundle in _dicts(bundles):
        if mime := next((mime for mime in _BITMAPS if mime in bundle), None):
            try:
                yield Image(mime, base64.b64decode(_text(bundle[mime])))
            except ValueError:
                continue
        elif "image/svg+xml" in bundle:
            yield Image("image/svg+xml", _text(bundle["image/svg+xml"]).encode())


def _dicts(items: Any) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _text(value: Any) -> str:
    parts = value if isinstance(value, list) else [value]
    # JSON can spell half of a surrogate pair, which no encoder downstream accepts.
    return "".join(p for p in parts if isinstance(p, str)).encode(errors="replace").decode()
