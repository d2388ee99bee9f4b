"""Everyone who must get an outcome: those in the download, and the rest of the roster."""

from dataclasses import dataclass, field

from grader.course import Exercise
from grader.platforms.downloads.download import Download
from grader.platforms.downloads.entry import Entry
from grader.platforms.identity import Identity
from grader.platforms.people import Person
from grader.submission.files import Submission


@dataclass
class Member:
    identity: Identity
    entry: Entry | None = None
    remarks: list[str] = field(default_factory=list)

    @property
    def student(self) -> str:
        return self.identity.student

    def load(self, exercise: Exercise) -> Submission:
        return self.entry.load(exercise) if self.entry else Submission(student=self.student)


@dataclass
class ClassList:
    members: list[Member]
    remarks: list[str]

    def successor(self, absentee: Identity) -> str | None:
        """A roster may lack the platform's number, so handing in can give a student a new id."""
        known = absentee.identifiers.items()
        found = [
            member.student
            for member in self.members
            if known <= member.identity.identifiers.items()
            and (known or absentee.name == member.identity.name != "")
        ]
        return found[0] if len(found) == 1 else None


def list_class(
    download: Download, roster: list[Person] | None, earlier: list[Identity]
) -> ClassList:
    """Those who handed work in `earlier` are not missing, even if this download lacks them."""
    entries = {entry.student: entry for entry in download.entries}
    if roster is None:
        return ClassList([Member(e.identity, e) for e in download.entries], download.problems)
    from grader.platforms.roster import match_roster

    gone = [identity for identity in earlier if identity.student not in entries]
    roll = match_roster(roster, [*(entry.identity for entry in download.entries), *gone])
    unknown = set(roll.unknown)
    members = [
        Member(who, entries[who.student], ["Not on the roster."] * (who.student in unknown))
        for who in roll.present
        if who.student in entries
    ]
    members += map(Member, roll.absent)
    return ClassList(members, [*download.problems, *roll.ambiguous])
