"""Gradescope: `submission_<id>/` folders, and a YAML file that says whose they are."""

import re
from datetime import datetime
from typing import Any

from grader.errors import UsageError
from grader.platforms.downloads.part import Part
from grader.submission.reading.tree import File, Node, Refused

METADATA = "submission_metadata.yml"
MOST_METADATA_BYTES = 256 << 20  # it holds every autograder's output


def parts(nodes: list[Node]) -> list[Part]:
    by_name = {node.name: node for node in nodes}
    metadata = by_name.get(METADATA)
    if not isinstance(metadata, File):
        return []
    found = []
    for folder, submission in _read(metadata).items():
        submitters = _field(submission, "submitters", list)
        names = [_field(submitter, "name", str) for submitter in submitters]
        created = _field(submission, "created_at", str)
        for name, submitter in zip(names, submitters, strict=True):
            known = {"email": _field(submitter, "email", str), "id": _field(submitter, "sid", str)}
            part = Part(
                student=known["email"].lower() or known["id"] or f"{name} {folder}".strip(),
                source=folder,
                node=by_name.get(folder),
                name=name,
                identifiers={kind: value for kind, value in known.items() if value},
                attempt=folder,
                received=_time(created),
            )
            if len(names) > 1:
                part.ambiguity = f"{folder} is the joint work of {', '.join(names)}."
            if part.node is None:
                part.ambiguity = f"{METADATA} lists {folder}, which is not in the download."
            found.append(part)
    return found


def _read(file: File) -> dict[str, Any]:
    import yaml

    try:
        if file.size > MOST_METADATA_BYTES:
            raise Refused(f"it is larger than {MOST_METADATA_BYTES >> 20} MB")
        # This loader makes only text, so ids keep their zeros and Ruby's tags do nothing.
        listed = yaml.load(file.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
        if not isinstance(listed, dict):
            raise Refused("it does not list submissions")
    except (yaml.YAMLError, Refused, RecursionError) as cause:
        raise UsageError(
            f"{METADATA} cannot be read: {cause}. Download the export again."
        ) from None
    return listed


def _field(mapping: object, key: str, kind: type) -> Any:
    value = mapping.get(f":{key}", mapping.get(key)) if isinstance(mapping, dict) else None
    return value if isinstance(value, kind) and value not in ("~", "null") else kind()


def _time(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(re.sub(r" (?=Z$|[+-][\d:]+$)", "", text.replace("UTC", "Z")))
    except ValueError:
        return None
