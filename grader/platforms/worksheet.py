"""Recognises Moodle's grading worksheet by its shape, since Moodle translates every word in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_PARTICIPANT = re.compile(r"(\D{5,}|\D*[^\0-\x7f]\D*)\d+")  # a word, and not the `s` of `s001`
_POINTS = re.compile(r"\d+([.,]\d+)?")
_TIME = re.compile(r"'?-|.*\d\d?[:.h時时시] ?\d\d.*")


@dataclass(frozen=True)
class Worksheet:
    """Where its columns are. The participant's number is in the first."""

    grade: int
    name: int | None
    email: int | None


def find_worksheet(rows: Sequence[Sequence[str]]) -> Worksheet | None:
    """The columns, if the rows below a header are those of a worksheet.

    Each starts with one word and a number. Further on come the grade, a maximum that is the same
    for all, a word for whether the grade can be changed, and later a time or `-`.
    """
    filled = [row for row in rows if "".join(row).strip()]
    words = {found and found[1] for found in (_PARTICIPANT.fullmatch(r[0].strip()) for r in filled)}
    if len(words) != 1 or None in words:
        return None
    columns = [{cell.strip() for cell in column} for column in zip(*filled, strict=False)]
    for grade in range(2, len(columns) - 3):
        marks, most, word, *later = columns[grade:]
        if (
            _all(_POINTS, marks - {""})
            and len(most) == 1
            and _all(_POINTS, most)
            and all(cell[:1].isalpha() for cell in word)
            and any(_all(_TIME, column) for column in later)
        ):
            # With names hidden, the second column is the status, which many students share.
            named = grade > 2 and 2 * len(columns[1]) > len(filled)
            emails = (i for i in range(1, grade) if any("@" in cell for cell in columns[i]))
            email = next(emails, None)
            return Worksheet(grade, 1 if named and email != 1 else None, email)
    return None


def _all(pattern: re.Pattern[str], cells: set[str]) -> bool:
    return all(map(pattern.fullmatch, cells))
