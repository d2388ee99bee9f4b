"""Everyone who must get an outcome: those in the download, and the rest of the roster."""

from dataclasses import dataclass, field

from grader.course import Exercise
from grader.intake.download import Download
from grader.intake.entry import Entry
from grader.intake.identity import Identity
from grader.intake.people import Person
from grader.intake.submission import Submission


@dataclass
class Attendee:
    identity: Identity
    entry: Entry | None = None
    remarks: list[str] = field(default_factory=list)

    @property
    def student(self) -> str:
        return self.identity.student

    def load(self, exercise: Exercise) -> Submission:
        return self.entry.load(exercise) if self.entry else Submission(student=self.student)


@dataclass
class Attendance:
    attendees: list[Attendee]
    remarks: list[str]

    def successor(self, absentee: Identity) -> str | None:
        """A roster may lack the platform's number, so handing in can give a student a new id."""
        known = absentee.identifiers.items()
        found = [
            attendee.student
            for attendee in self.attendees
            if known <= attendee.identity.identifiers.items()
            and (known or absentee.name == attendee.identity.name != "")
        ]
        return found[0] if len(found) == 1 else None


def call_class(
    download: Download, roster: list[Person] | None, earlier: list[Identity]
) -> Attendance:
    """Those who handed work in `earlier` are not missing, even if this download lacks them."""
    entries = {entry.student: entry for entry in download.entries}
    if roster is None:
        return Attendance([Attendee(e.identity, e) for e in download.entries], download.problems)
    from grader.intake.roster import call_roll

    gone = [identity for identity in earlier if identity.student not in entries]
    roll = call_roll(roster, [*(entry.identity for entry in download.entries), *gone])
    unknown = set(roll.unknown)
    attendees = [
        Attendee(who, entries[who.student], ["Not on the roster."] * (who.student in unknown))
        for who in roll.present
        if who.student in entries
    ]
    attendees += map(Attendee, roll.absent)
    return Attendance(attendees, [*download.problems, *roll.ambiguous])
