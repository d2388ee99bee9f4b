"""Which students of different exercises are one person."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from grader.digest import digest
from grader.gradebook.book import Gradebook
from grader.platforms.identity import Identity
from grader.platforms.matching import match, match_second_ids, without_moodle_number
from grader.platforms.people import Person
from grader.platforms.spreadsheet import Row


@dataclass
class CourseMember:
    person: Person  # all that is known of them, without Moodle's numbers
    identities: list[tuple[str, Identity]] = field(default_factory=list)  # with the exercise
    doubtful: bool = False  # they may also be another member


def course_members(
    book: Gradebook, classes: Iterable[tuple[str, Sequence[Identity]]], second_ids: bool = False
) -> list[CourseMember]:
    """Joins exercises' classes by the evidence that an export uses.

    With `second_ids`, a member may have several ids in one class.
    """
    members: list[CourseMember] = []
    for exercise, identities in classes:
        assignment = _assignment(book, exercise)
        lasting = [_lasting(identity, assignment) for identity in identities]
        people = [member.person for member in members]
        matches = match(people, lasting)
        if second_ids:
            match_second_ids(people, lasting, matches)
        for line in matches.doubtful_lines:
            members[line].doubtful = True
        for identity, known in zip(identities, lasting, strict=True):
            person = matches.people.get(identity.student)
            if person is None or _is_namesake(members[person.row.line], exercise, identity):
                person = Person(Row(len(members), [], b""), "", {})
                nameless = not known.name and "assignment" in known.identifiers
                doubtful = nameless or identity.student in matches.doubts
                members.append(CourseMember(person, doubtful=doubtful))
            person.name = person.name or known.name
            person.identifiers = known.identifiers | person.identifiers
            members[person.row.line].identities.append((exercise, identity))
    return members


def _assignment(book: Gradebook, exercise: str) -> str:
    """The same for exercises that came in the same downloads."""
    attempts = book.attempts(exercise).values()
    return digest(sorted({(a.download, a.folder) for own in attempts for a in own}))


def _lasting(identity: Identity, assignment: str) -> Identity:
    """Moodle's number says who someone is only within its assignment."""
    lasting, number = without_moodle_number(identity), identity.identifiers.get("moodle")
    if lasting.identifiers:
        return lasting
    key = {"assignment": f"{assignment} {number}"} if number else {"file": identity.student}
    return replace(lasting, identifiers=key)


def _is_namesake(member: CourseMember, exercise: str, identity: Identity) -> bool:
    """Within one exercise, two numbers are two people."""
    others = (other for name, other in member.identities if name == exercise)
    return len({who.identifiers.get("moodle") for who in (identity, *others)} - {None}) > 1
