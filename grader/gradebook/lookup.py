"""Finds a student by what staff type: an id, or a name or address that only one student has."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches

from grader.errors import UsageError
from grader.platforms.identity import Identity


class StudentLookup:
    def __init__(
        self, exercise: str, identities: Iterable[Identity], merged: dict[str, str]
    ) -> None:
        self._exercise = exercise
        self._ids = dict(merged)
        self._known_as: dict[str, set[str]] = defaultdict(set)
        for identity in identities:
            student = self._ids.setdefault(identity.student, identity.student)
            for alias in filter(None, (identity.student, *identity.identifiers.values())):
                self._known_as[_folded(alias)].add(student)
            if identity.name:
                self._known_as[_in_any_order(identity.name)].add(student)

    def candidates(self, given: str) -> list[str]:
        if given in self._ids:
            return [self._ids[given]]
        keys = {_folded(given), _in_any_order(given)} - {""}
        return sorted({student for key in keys for student in self._known_as.get(key, ())})

    def find(self, given: str) -> str:
        found = self.candidates(given)
        if len(found) == 1:
            return found[0]
        if found:
            raise UsageError(f"{given!r} could be {' or '.join(found)}. Give the id.")
        near = get_close_matches(given, self._ids, 1)
        advice = f"Did you mean {near[0]}?" if near else "The ids are in grades.csv."
        raise UsageError(f"{self._exercise} has no student {given!r}. {advice}")


def _folded(name: str) -> str:
    """Spreadsheets drop leading zeros, and keyboards differ on accents."""
    folded = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).lstrip("'#")
    return folded.lstrip("0") if folded.isdigit() else folded


def _in_any_order(name: str) -> str:
    return " ".join(sorted(re.split(r"[\s,]+", _folded(name))))
