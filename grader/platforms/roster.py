"""Who should have handed something in, and who did."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from grader.errors import UsageError
from grader.platforms.identity import Identity, Platform, fold, safe_id, unused_id
from grader.platforms.matching import match
from grader.platforms.people import TITLES, Person, read_people
from grader.platforms.spreadsheet import read_table

# The identifier that a download's student ids are made of, so that an id survives a late upload.
_ID_KINDS = {
    Platform.CANVAS: ("canvas",),
    Platform.MOODLE: ("moodle",),
    Platform.BLACKBOARD: ("username",),
    Platform.GRADESCOPE: ("email",),
    Platform.REPOSITORIES: ("github", "username"),
}


@dataclass
class RosterMatch:
    present: list[Identity]  # all who handed something in, with what the roster adds
    absent: list[Identity]
    unknown: list[str]  # ids of those who handed something in and are not on the roster
    ambiguous: list[str]


def read_roster(path: Path) -> list[Person]:
    """A person who is listed twice, as for two sections, counts once."""
    people: dict[object, Person] = {}
    for person in read_people(read_table(path, TITLES)):
        key = (person.name, *person.identifiers.items()) if person.identifiers else person.row.line
        people.setdefault(key, person)
    if not people:
        raise UsageError(f"{path} lists nobody.")
    return list(people.values())


def match_roster(roster: Sequence[Person], identities: Sequence[Identity]) -> RosterMatch:
    roster = _without_foreign_numbers(roster, identities)
    matches = match(roster, identities)
    roll = RosterMatch([], [], [], matches.doubts)
    for identity in identities:
        if person := matches.people.get(identity.student):
            known = person.identifiers | identity.identifiers
            identity = replace(identity, name=person.name or identity.name, identifiers=known)
        elif identity.student not in matches.doubtful_students:
            roll.unknown.append(identity.student)
        roll.present.append(identity)

    platform = identities[0].platform if identities else Platform.PLAIN
    kinds = [*_ID_KINDS.get(platform, ()), *_kinds_in_use(matches.people), "id", "username"]
    # Somebody who may be behind a doubtful entry must not be given a zero.
    seen = {person.row.line for person in matches.people.values()} | matches.doubtful_lines
    taken = {fold(identity.student) for identity in identities}
    for person in roster:
        if person.row.line not in seen:
            known = person.identifiers
            labels = [*(known[kind] for kind in kinds if kind in known), *known.values()]
            student = unused_id(safe_id(labels[0] if labels else person.name), taken)
            roll.absent.append(
                Identity(student=student, name=person.name, platform=platform, identifiers=known)
            )
    return roll


def _without_foreign_numbers(
    roster: Sequence[Person], identities: Sequence[Identity]
) -> Sequence[Person]:
    """Moodle numbers each assignment's participants anew, and an old worksheet is a good roster."""
    numbers = {identity.identifiers.get("moodle") for identity in identities}
    if any(person.identifiers.get("moodle", "") in numbers for person in roster):
        return roster
    return [
        Person(p.row, p.name, {k: value for k, value in p.identifiers.items() if k != "moodle"})
        for p in roster
    ]


def _kinds_in_use(people: dict[str, Person]) -> list[str]:
    """The roster's columns after which the files of those present are named."""
    return [
        kind
        for student, person in people.items()
        for kind, value in person.identifiers.items()
        if fold(value) == fold(student)
    ][:1]
