"""Brings the gradebook's class up to date. Decisions follow a student whose id changes."""

from collections import defaultdict

from msgspec.structs import replace

from grader.batch.class_list import ClassList
from grader.digest import digest
from grader.gradebook.book import Gradebook, timestamp
from grader.gradebook.replay import in_force
from grader.gradebook.rows import Enrolment, Receipt
from grader.platforms.identity import Platform

STALE_WORKSHEET = (
    "The worksheet gives the time of other files than those in the download, so it was not used "
    "for {}. Download both again, or enter a time with `grade decide received`."
)


def enrol(book: Gradebook, exercise: str, class_list: ClassList, prune: bool) -> list[str]:
    """Returns those who are no longer reported."""
    before, now = book.enrolments(exercise), class_list.enrolments
    successors = _successors(before, now)
    decisions = in_force(book, exercise).values()
    decided = {student for decision in decisions for student in (decision.student, decision.into)}
    dropped = []
    for student in sorted(before.keys() - now.keys()):
        # Without a roster, those whom an earlier one listed stay.
        wanted = student in decided or not class_list.entries
        if student in successors or prune or before[student].submitters or not wanted:
            book.drop_enrolment(exercise, student)
            dropped += [student] * (student not in successors)
    _carry_decisions(book, exercise, successors)
    for student, enrolment in now.items():
        if (old := before.get(student)) and student not in successors:
            enrolment.announced = old.announced
            if not class_list.entries:
                _keep_listing(old, enrolment)
        if enrolment != old:
            book.put_enrolment(exercise, enrolment)
    return dropped


def _keep_listing(old: Enrolment, new: Enrolment) -> None:
    """Keeps what the roster said of a student, where format 1 did not keep the roster."""
    identifiers = old.identity.identifiers | new.identity.identifiers
    name = old.identity.name or new.identity.name
    new.identity = replace(new.identity, name=name, identifiers=identifiers)
    new.on_roster = old.on_roster


def _successors(before: dict[str, Enrolment], now: dict[str, Enrolment]) -> dict[str, list[str]]:
    """Maps old ids to new: handing in can change one, and a team becomes its members."""
    holders: dict[object, list[str]] = defaultdict(list)
    for student, enrolment in now.items():
        identity = enrolment.identity
        for key in (*enrolment.submitters, *identity.identifiers.items(), (identity.name,)):
            holders[key].append(student)
    found = {}
    for student, old in before.items():
        known = old.identity.identifiers.items()
        if old.submitters and not old.team:
            heirs = holders[old.submitters[0]]
        elif known or old.identity.name:
            alike = holders[min(known) if known else (old.identity.name,)]
            heirs = [other for other in alike if known <= now[other].identity.identifiers.items()]
            heirs = heirs if len(heirs) == 1 else []
        else:
            heirs = []
        if heirs and student not in heirs:
            found[student] = heirs
    return found


def _carry_decisions(book: Gradebook, exercise: str, successors: dict[str, list[str]]) -> None:
    """Moves decisions to the new ids. A decision that a new id has of its own stays."""
    decisions = in_force(book, exercise)
    moving = [d for d in decisions.values() if {d.student, d.into} & successors.keys()]
    staying = decisions.keys() - {decision.subject for decision in moving}
    added = []
    for decision in moving:
        old = decision.student if decision.student in successors else decision.into
        into = successors.get(decision.into, [decision.into])[0]
        by = f"grade batch ({old} is now {successors[old][0]})"
        book.add_decision(exercise, replace(decision, cleared=True), by)
        for new in successors.get(decision.student, [decision.student]):
            added.append((replace(decision, student=new, into=into), by))
    for decision, by in added:
        if decision.subject not in staying:
            book.add_decision(exercise, decision, by)


def note_worksheet_times(
    book: Gradebook, exercise: str, class_list: ClassList, latest: dict[str, int], download: str
) -> list[str]:
    """A Moodle worksheet dates the files of the download that it comes with. Returns remarks."""
    timed = {student: entry for student, entry in class_list.entries.items() if entry.received}
    if not timed:
        return []
    attempts, added_at, refused = book.attempts(exercise), timestamp(), []
    keys = {number: key for (_, key), number in book.attempt_keys(exercise).items()}
    for student, entry in timed.items():
        enrolment = class_list.enrolments.get(student)
        if enrolment is None or enrolment.identity.platform is not Platform.MOODLE:
            continue
        if enrolment.identity.identifiers.get("moodle") != entry.identifiers.get("moodle"):
            continue  # the worksheet of another assignment
        for submitter in latest.keys() & set(enrolment.submitters):
            own = attempts[submitter]
            sent = next(attempt for attempt in own if attempt.id == latest[submitter])
            sure = own if sent.received else [attempt for attempt in own if not attempt.redated]
            dated = {attempt.work for attempt in sure if attempt.received == entry.received}
            if not dated:
                # Files that come again at another time are another attempt.
                key = digest(keys[sent.id], str(entry.received))[:16] if sent.received else ""
                new = replace(sent, id=0, added_at=added_at, download=download) if key else sent
                new.received, new.redated = entry.received, bool(key)
                new.id = book.put_attempt(exercise, key or keys[sent.id], new)
                own += [new] if key else []
                book.add_receipt(exercise, submitter, sent.work, Receipt(entry.received))
            elif sent.work not in dated and not sent.received:
                refused.append(STALE_WORKSHEET.format(student))
    return refused
