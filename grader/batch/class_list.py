"""Everyone who must get an outcome, worked out from all who ever handed in and from the roster."""

from collections import defaultdict
from collections.abc import Iterable

from grader.gradebook.rows import Enrolment, Submitter
from grader.platforms.identity import Identity, Platform, fold
from grader.platforms.matching import names_a_team, squashed
from grader.platforms.roster import RosterEntry, match_roster

DRAFT = "Moodle shows this as a draft that was not submitted. It was graded as it stands."


class ClassList:
    """The same submitters and roster give the same class, however they were added."""

    def __init__(self, submitters: Iterable[Submitter], roster: list[RosterEntry]) -> None:
        self.enrolments: dict[str, Enrolment] = {}
        self.entries: dict[str, RosterEntry] = {}  # by student
        self._join_letter_cases([s for s in submitters if not s.pruned], roster)
        if roster:
            self._place(roster)

    def _join_letter_cases(self, submitters: list[Submitter], roster: list[RosterEntry]) -> None:
        """`S001` is `s001`, unless one download or the roster has both."""
        listed = {value for entry in roster for value in entry.identifiers.values()}
        first_of: dict[str, Submitter] = {}
        for submitter in submitters:
            student = submitter.identity.student
            first = first_of.setdefault(fold(student), submitter)
            both = {student, first.identity.student}
            if len(both) == 1 or submitter.distinct or first.distinct or both <= listed:
                remarks = list(submitter.identity.ambiguities)
                self.enrolments[student] = Enrolment(
                    identity=submitter.identity, submitters=[student], remarks=remarks
                )
            else:
                self.enrolments[first.identity.student].submitters.append(student)

    def _place(self, roster: list[RosterEntry]) -> None:
        teams = self._take_teams(roster)
        sent = {student: enrolment.identity for student, enrolment in self.enrolments.items()}
        named = [work.identity for works in teams.values() for work in works]
        roll = match_roster(roster, list(sent.values()), named)
        self.entries = roll.entries
        holders: dict[int, Enrolment] = {}
        for identity in roll.present:
            enrolment = self.enrolments[student := identity.student]
            enrolment.identity, enrolment.doubt = identity, roll.doubts.get(student, "")
            enrolment.on_roster = student in roll.entries
            if not (entry := roll.entries.get(student)):
                continue
            if names_a_team(sent[student], entry.name):
                enrolment.unknown_team = sent[student].name
            if (holder := holders.setdefault(entry.line, enrolment)) is not enrolment:
                holder.submitters += self.enrolments.pop(student).submitters
                holder.remarks += enrolment.remarks
        for identity, rivals in [*((who, []) for who in roll.absent), *roll.doubtful]:
            enrolment = Enrolment(identity=identity, on_roster=True, may_be=rivals)
            self.enrolments[identity.student] = enrolment
        self._share(teams)
        for student, enrolment in self.enrolments.items():
            if enrolment.submitters and student in self.entries and self.entries[student].draft:
                enrolment.remarks.append(DRAFT)

    def _take_teams(self, roster: list[RosterEntry]) -> dict[str, list[Enrolment]]:
        """Work that is named for one of the roster's groups is nobody's own."""
        groups: dict[str, set[str]] = defaultdict(set)
        for entry in roster:
            groups[squashed(entry.group)].add(entry.group)
        people = {squashed(text) for e in roster for text in (e.name, *e.identifiers.values())}
        teams: dict[str, list[Enrolment]] = defaultdict(list)
        for student, enrolment in list(self.enrolments.items()):
            for name in map(squashed, _team_names(enrolment.identity)):
                if name and name not in people and len(groups.get(name, ())) == 1:
                    teams[min(groups[name])].append(self.enrolments.pop(student))
                    break
        return teams

    def _share(self, named: dict[str, list[Enrolment]]) -> None:
        """A group shares the work that is named for it. A team shares its members' own too."""
        teams: dict[tuple[int, str], list[Enrolment]] = defaultdict(list)
        for student, enrolment in self.enrolments.items():
            if not (entry := self.entries.get(student)):
                continue
            for work in named.get(entry.group, ()):
                enrolment.submitters = enrolment.submitters + work.submitters
                enrolment.team = entry.group
            if entry.is_team:
                teams[entry.section, fold(entry.group)].append(enrolment)
        for members in teams.values():
            for member in members:
                member.unknown_team = ""
                member.teammates = [m.identity.student for m in members if m is not member]
                if member.teammates:
                    member.team = self.entries[member.identity.student].group


def _team_names(identity: Identity) -> list[str]:
    """Brightspace may add the sender's name after the team's."""
    if identity.platform in (Platform.MOODLE, Platform.CANVAS, Platform.BRIGHTSPACE):
        return [identity.name, identity.name.partition(" - ")[0]]
    return [identity.student, identity.identifiers.get("github", "")]
