"""Which row of a table is which student. A doubtful match is reported and never made."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from grader.intake.identity import Identity, Platform, fold
from grader.intake.people import Person

# A platform's own numbers are compared only with each other: one may equal another's student id.
PLATFORM_NUMBERS = ("canvas", "moodle", "brightspace")

Party = Identity | Person


@dataclass
class Matches:
    people: dict[str, Person] = field(default_factory=dict)  # by student id
    doubts: list[str] = field(default_factory=list)
    doubtful_students: set[str] = field(default_factory=set)
    doubtful_lines: set[int] = field(default_factory=set)


def match(people: Sequence[Person], identities: Sequence[Identity]) -> Matches:
    """Tries the surest evidence first, and each weaker kind on those who are left."""
    matches = Matches()
    for keys in (_numbers, _as_written, _any_case, _respelled, _name, _unaccented_name, _words):
        taken = {person.row.line for person in matches.people.values()} | matches.doubtful_lines
        rows: dict[str, list[Person]] = defaultdict(list)
        by_name = keys in (_name, _unaccented_name, _words)
        for person in people:
            if person.row.line not in taken:
                for key in set(keys(person)) - {""}:
                    rows[key].append(person)
        claims: dict[int, list[Identity]] = defaultdict(list)
        candidates: dict[str, list[Person]] = {}
        for identity in identities:
            if identity.student in matches.people or identity.student in matches.doubtful_students:
                continue
            found = {p.row.line: p for key in keys(identity) for p in rows.get(key, ())}
            fitting = [p for _, p in sorted(found.items()) if not _differ(identity, p, by_name)]
            candidates[identity.student] = fitting
            for person in fitting:
                claims[person.row.line].append(identity)
        for student, fitting in candidates.items():
            if len(fitting) == 1 and len(claims[fitting[0].row.line]) == 1:
                matches.people[student] = fitting[0]
            elif fitting:
                matches.doubts.append(_doubt(student, fitting, claims[fitting[0].row.line]))
                matches.doubtful_students.add(student)
                matches.doubtful_lines |= {person.row.line for person in fitting}
    return matches


def _doubt(student: str, fitting: list[Person], rivals: list[Identity]) -> str:
    rows = " or ".join(f"{person} on line {person.row.line}" for person in fitting[:5])
    others = ", ".join(rival.student for rival in rivals[:5] if rival.student != student)
    return f"{student} may be {rows}" + (f", but so may {others}." if others else ".")


def _differ(identity: Identity, person: Person, by_name: bool) -> bool:
    """Whether identifiers of one kind show that these are two people, whatever else is alike."""
    kinds = ("canvas", "brightspace", "moodle", *(("id", "username", "email") if by_name else ()))
    ours, theirs = identity.identifiers, person.identifiers
    return any(
        kind in ours and kind in theirs and _loosely(ours[kind]) != _loosely(theirs[kind])
        for kind in kinds
    )


def _numbers(party: Party) -> Iterable[str]:
    return (f"{k} {value}" for k, value in party.identifiers.items() if k in PLATFORM_NUMBERS)


def _as_written(party: Party) -> list[str]:
    values = [value for kind, value in party.identifiers.items() if kind not in PLATFORM_NUMBERS]
    if isinstance(party, Identity) and party.platform in (Platform.PLAIN, Platform.REPOSITORIES):
        values.append(party.student)
    return values


def _any_case(party: Party) -> Iterable[str]:
    return map(fold, _as_written(party))


def _respelled(party: Party) -> Iterable[str]:
    values = _as_written(party)
    keys = [_loosely(value) for value in values]
    # Only a bare username meets an address's first part: two domains may both have an `ada`.
    bare, part = ("u", "e") if isinstance(party, Identity) else ("e", "u")
    keys += [f"{part if '@' in v else bare} {fold(v).partition('@')[0]}" for v in values]
    return keys


def _loosely(value: str) -> str:
    """Spreadsheets drop a number's leading zeros, and sometimes add `.0`."""
    return re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", fold(value))


def _orders(party: Party, spell: Callable[[str], str]) -> list[str]:
    """Canvas runs family and given names together, so each turn of the words is a key."""
    name = party.name or (party.student if isinstance(party, Identity) else "")
    words = re.findall(r"[^\W_]+", spell(name))[:12]
    return ["".join(words[start:] + words[:start]) for start in range(len(words))]


def _name(party: Party) -> Iterable[str]:
    return _orders(party, fold)


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))


def _unaccented_name(party: Party) -> Iterable[str]:
    return _orders(party, _unaccented)


def _words(party: Party) -> Iterable[str]:
    """Some sites put the username before the name, as in `zexample Zoë Exämple`."""
    if isinstance(party, Identity):
        return [fold(party.name)]
    return [fold(f"{value} {party.name}") for value in _as_written(party)]
