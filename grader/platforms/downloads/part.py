"""One file or folder at the top of a download, with the student and attempt it belongs to."""

from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from grader.submission.reading.tree import Node


@dataclass(kw_only=True)
class Part:
    """Parts with one `student` are one person's, and with one `attempt` too are graded together."""

    student: str
    source: str  # the name in the download
    node: Node | None  # under the name that the student gave it; None for a receipt
    name: str = ""
    identifiers: dict[str, str] = field(default_factory=dict)
    attempt: str = ""
    received: datetime | None = None
    serial: int = 0  # the platform's own count of uploads, which orders them without a time
    late: bool | None = None
    ambiguity: str = ""


def renamed(node: Node, name: str | None) -> Node:
    name = (name or "").replace("\\", "/").rpartition("/")[2]
    return replace(node, name=name) if name.strip(".") else node
