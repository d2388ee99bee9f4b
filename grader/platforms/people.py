"""The people in a table: a roster, or a platform's own gradebook."""

import re
from dataclasses import dataclass

from grader.platforms.spreadsheet import Row, Table, narrow, plain_title
from grader.platforms.worksheet import Worksheet, find_worksheet

# Titles by kind of identifier, the most telling first.
IDENTIFIERS = {
    "id": (
        *("student id", "id", "sid", "SIS User ID", "OrgDefinedId", "student number", "ID number"),
        *("student no", "user id", "identifier", "roster identifier", "matriculation number"),
        *("Matrikelnummer", "学号"),
    ),
    "username": ("username", "login", "SIS Login ID", "login id", "netid", "Benutzername"),
    "email": ("email", "email address", "mail", "student email", "E-Mail-Adresse"),
    "github": ("github username", "github", "github login"),
}
FULL_NAMES = ("name", "full name", "student name", "Vollständiger Name", "Nom complet", "姓名")
FIRST_NAMES = ("first name", "given name", "forename", "first", "Vorname")
LAST_NAMES = ("last name", "surname", "family name", "last", "Nachname")
# These find a worksheet that has lost its shape, as when columns were deleted or moved.
WORKSHEET_IDS = ("Identifier", "Kennung", "Identifiant", "Identificador", "Identificativo", "ID")
TITLES = (
    *("student", "id", "username", "email", "name"),
    *(title for titles in IDENTIFIERS.values() for title in titles),
    *FULL_NAMES,
    *FIRST_NAMES,
    *LAST_NAMES,
    *WORKSHEET_IDS,
)
_NOBODY = {"", "pointspossible", "total", "average"}
_PARTICIPANT = re.compile(r"(?:Participant|Teilnehmer\W?in|Partecipante|Deelnemer)\w? ?(\d+)", re.I)


@dataclass
class Person:
    row: Row
    name: str
    identifiers: dict[str, str]

    def __str__(self) -> str:
        label = next(iter(self.identifiers.values()), "")
        return f"{self.name} ({label})" if self.name and label else self.name or label


def is_canvas(table: Table) -> bool:
    named = None not in (table.column("Student", "LastName"), table.column("ID"))
    assignments = any(re.search(r"\(\d+\)$", narrow(title)) for title in table.titles)
    sis = table.column("SIS User ID", "SIS Login ID") is not None
    return named and (sis or (assignments and table.column("Section") is not None))


def worksheet_of(table: Table) -> Worksheet | None:
    """The columns of a Moodle worksheet in any language, or None for another kind of table."""
    # A home-made list with such a shape is told by the title over its ids.
    titles = {title for titles in IDENTIFIERS.values() for title in titles} | {"student"}
    own = (title for title in titles if title.lower() not in ("id", "identifier"))
    if any(table.column(title) == 0 for title in own):
        return None
    return find_worksheet([row.cells for row in table.records()])


def participant_column(table: Table) -> int | None:
    """The column of a Moodle worksheet that holds `Participant 731`, in any language."""
    if worksheet_of(table):
        return 0
    column = table.column(*WORKSHEET_IDS)
    cells = [row[column] for row in table.records()]
    translated = column == 0 and len(table.titles) > 5
    pattern = r"\D{6,} (\d+)" if translated else _PARTICIPANT.pattern
    fitting = [c for c in cells if _PARTICIPANT.fullmatch(c) or re.fullmatch(pattern, c)]
    return column if 2 * len(fitting) > len(cells) else None


def read_people(table: Table) -> list[Person]:
    """The people in a table: one for each row that names somebody."""
    own = {"canvas": table.column("canvas id", "canvas user id")}
    if is_canvas(table):
        own["canvas"] = table.column("ID")
    elif (participants := participant_column(table)) is not None:
        own["moodle"] = participants
    columns = dict(own)
    for kind, titles in IDENTIFIERS.items():
        found = (table.column(title) for title in titles)
        columns[kind] = next((c for c in found if c is not None and c not in own.values()), None)
    full, first, last = (table.column(*titles) for titles in (FULL_NAMES, FIRST_NAMES, LAST_NAMES))
    if first is not None and last is None:  # `Name` beside `First name` is the family name
        full, last = None, full
    if worksheet := worksheet_of(table):
        columns["email"] = columns["email"] or worksheet.email
        full = full or worksheet.name
    student = table.column("student")
    # `Student` holds names on some lists and ids on others.
    ids = all(re.fullmatch(r"[!-~]*", row[student]) for row in table.records())
    if ids and columns["id"] is None and not is_canvas(table):
        columns["id"] = student
    elif full is None and first is None:
        full = student

    people = []
    for row in table.records():
        # Brightspace writes `#` before identifiers.
        identifiers = {kind: row[column].removeprefix("#") for kind, column in columns.items()}
        if "moodle" in identifiers:
            identifiers["moodle"] = re.sub(r"\D", "", identifiers["moodle"])
        name = " ".join((row[full] or f"{row[first]} {row[last]}").split())
        identifiers = {kind: value for kind, value in identifiers.items() if value}
        if not set(map(plain_title, (name, *identifiers.values()))) <= _NOBODY:
            people.append(Person(row, name, identifiers))
    return people
