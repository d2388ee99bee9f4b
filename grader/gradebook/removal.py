"""Takes an exercise out of the reports, or a student's data out of the gradebook for good."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.book import Gradebook
from grader.gradebook.layout import UPLOADS
from grader.gradebook.lookup import StudentLookup
from grader.gradebook.rows import Enrolment
from grader.gradebook.standings import Standings
from grader.platforms.identity import Identity, fold


def remove_exercise(book: Gradebook, exercise: str) -> None:
    """Hides an exercise. Its attempts and decisions count again if it is graded later."""
    book.put_exercise(exercise, replace(book.exercises()[exercise], removed=True))
    book.put_roster(exercise, [])
    for submitter in book.submitters(exercise).values():
        book.put_submitter(exercise, replace(submitter, pruned=True))
    for student in book.enrolments(exercise):
        book.drop_enrolment(exercise, student)


@dataclass
class Traces:
    """Where one student appears in one exercise."""

    exercise: str
    identities: list[Identity]  # under each id that they have had
    submitters: set[str]  # without a team's, whose work is its other members' too
    shares_work: bool


def find_traces(book: Gradebook, given: str) -> list[Traces]:
    """Finds a student in every exercise, also where they were pruned or have another id."""
    classes = {name: _everyone(book, name) for name in book.exercises(removed_too=True)}
    found = {
        name: StudentLookup(name, (e.identity for e in everyone.values()), merged).candidates(given)
        for name, (everyone, merged) in classes.items()
    }
    people = [classes[name][0][student].identity for name in found for student in found[name]]
    if not people:
        raise UsageError(f"{book.folder} has no student {given!r}. The ids are in grades.csv.")
    if len({fold(who.name) for who in people} - {""}) > 1 or max(map(len, found.values())) > 1:
        names = " or ".join(dict.fromkeys(f"{who.student} {who.name}".strip() for who in people))
        raise UsageError(f"{given!r} could be {names}. Give an id or address that only one has.")
    known = {pair for who in people for pair in who.identifiers.items() if pair[0] != "file"}
    ids, names_known = {who.student for who in people}, {who.name for who in people}
    for name, (everyone, merged) in classes.items():
        for joined in (everyone[old].identity for old in merged if merged[old] in found[name]):
            ids.add(joined.student)
            names_known.add(joined.name)
    traces = []
    for name, (everyone, merged) in classes.items():
        kept = {
            merged.get(student, student)
            for student, enrolment in everyone.items()
            if known.intersection(enrolment.identity.identifiers.items())
            or (student in ids and enrolment.identity.name in ("", *names_known))
        }
        own = {s: e for s, e in everyone.items() if merged.get(s, s) in kept}
        shared = {who for s, e in everyone.items() if s not in own for who in e.submitters}
        sent = {who for enrolment in own.values() for who in enrolment.submitters}
        if own:
            traces.append(
                Traces(name, [e.identity for e in own.values()], sent - shared, bool(sent & shared))
            )
    return traces


def _everyone(book: Gradebook, exercise: str) -> tuple[dict[str, Enrolment], dict[str, str]]:
    everyone = book.enrolments(exercise)
    placed = {who for enrolment in everyone.values() for who in enrolment.submitters}
    for student, submitter in book.submitters(exercise).items():
        if student not in placed:
            everyone.setdefault(student, Enrolment(identity=submitter.identity))
            everyone[student].submitters.append(student)
    for graded in book.latest_gradings(exercise):  # dropped from the roster, or under format 1
        if isinstance(graded, str):
            everyone.setdefault(graded, Enrolment(identity=Identity(student=graded)))
    return everyone, Standings(book, exercise).merged


def erase(book: Gradebook, traces: list[Traces]) -> None:
    """Deletes their rows, and the files that the reports do not rewrite."""
    book.database.execute("PRAGMA secure_delete = ON")
    with _history_unlocked(book):
        for trace in traces:
            _delete_rows(book, trace)
            _forget_mentions(book, trace)
        _delete_unused(book)
    book.commit()
    shutil.rmtree(book.folder / UPLOADS, ignore_errors=True)
    for copy in book.folder.glob("gradebook.format*.sqlite*"):
        copy.unlink()


def compact(book: Gradebook) -> None:
    """Leaves nothing that was deleted in the file's free pages or in its log."""
    book.commit()
    book.database.execute("VACUUM")
    book.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _history_unlocked(book: Gradebook) -> Iterator[None]:
    run = book.database.execute
    run("BEGIN IMMEDIATE")
    triggers = run("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
    for name, _ in triggers:
        run(f'DROP TRIGGER "{name}"')
    yield
    for _, statement in triggers:
        run(statement)


def _delete_rows(book: Gradebook, trace: Traces) -> None:
    run, exercise = book.database.execute, trace.exercise
    ids = {identity.student for identity in trace.identities}
    others = book.enrolments(exercise).keys() | book.submitters(exercise).keys()
    for who in trace.identities:  # while they were missing, one of these was their id
        ids |= {who.name, *who.identifiers.values()} - others - {""}
    where = "WHERE exercise = ?1 AND student = ?2"
    for student in ids:
        book.drop_enrolment(exercise, student)
        run(f"DELETE FROM gradings {where} AND NOT attempt", [exercise, student])
        about = "json_extract(ruling, '$.student'), json_extract(ruling, '$.into')"
        run(f"DELETE FROM decisions WHERE exercise = ? AND ? IN ({about})", [exercise, student])
    for submitter in trace.submitters:
        run(f"DELETE FROM gradings {where} AND attempt", [exercise, submitter])
        for table in ("attempts", "receipts", "submitters"):
            run(f"DELETE FROM {table} {where}", [exercise, submitter])


def _forget_mentions(book: Gradebook, trace: Traces) -> None:
    """Removes the student from the roster, and from remarks on others and on the download."""
    exercise, identities = trace.exercise, trace.identities
    words = {w for who in identities for w in (who.student, who.name, *who.identifiers.values())}
    mention = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, words - {''}))})(?![^\W_])")

    def without(remarks: list[str]) -> list[str]:
        return [remark for remark in remarks if not mention.search(remark)]

    def cleaned(identity: Identity) -> Identity:
        return replace(identity, ambiguities=without(identity.ambiguities))

    roster = book.roster(exercise)
    book.put_roster(exercise, [e for e in roster if not any(map(e.describes, identities))])
    info = book.exercises(removed_too=True)[exercise]
    book.put_exercise(exercise, replace(info, remarks=without(info.remarks)))
    for submitter in book.submitters(exercise).values():
        book.put_submitter(exercise, replace(submitter, identity=cleaned(submitter.identity)))
    for other in book.enrolments(exercise).values():
        other.identity, other.remarks = cleaned(other.identity), without(other.remarks)
        other.may_be, other.doubt = without(other.may_be), "".join(without([other.doubt]))
        book.put_enrolment(exercise, other)


def _delete_unused(book: Gradebook) -> None:
    run = book.database.execute
    run("DELETE FROM records WHERE id NOT IN (SELECT record FROM gradings)")
    run(
        "DELETE FROM contents WHERE id NOT IN (SELECT base FROM contents) AND id NOT IN "
        "(SELECT value FROM attempts, json_each(attempt, '$.files'))"
    )
