"""What the history of decisions comes to: those in force, and the ids that are merged."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from grader.gradebook.book import Entered, Gradebook
from grader.gradebook.rows import Decision, Subject


def in_force(book: Gradebook, exercise: str) -> dict[Subject, Decision]:
    """Oldest first, under the ids that they were entered for."""
    return last_of_each(entered.decision for entered in book.decisions(exercise))


def last_of_each(history: Iterable[Decision]) -> dict[Subject, Decision]:
    found: dict[Subject, Decision] = {}
    for decision in history:
        found.pop(decision.subject, None)
        if not decision.cleared:
            found[decision.subject] = decision
    return found


def merges(history: Iterable[Decision], students: Collection[str]) -> dict[str, str]:
    """The id that is kept, for each of the students that was merged away."""
    merged: dict[str, str] = {}
    for decision in last_of_each(d for d in history if d.kind == "merge").values():
        gone, kept = decision.student, merged.get(decision.into, decision.into)
        if gone != kept and gone in students and kept in students:
            merged = {old: kept if new == gone else new for old, new in merged.items()}
            merged[gone] = kept
    return merged


def not_withdrawn(
    history: list[Entered], merged: dict[str, str], students: Collection[str]
) -> list[Entered]:
    """Clearing a decision reaches only the ids that were one student at that time."""
    left: dict[int, Entered] = {}
    places: dict[Subject, list[int]] = defaultdict(list)
    merging: list[Decision] = []
    then: dict[str, str] = {}
    for place, entered in enumerate(history):
        decision = entered.decision
        ids = [decision.student]
        if decision.kind != "merge":
            ids += [old for old, kept in then.items() if kept == decision.student]
        elif decision.student in merged:
            merging.append(decision)
            then = merges(merging, students)
        if decision.cleared:
            for student in ids:
                for earlier in places.pop((decision.kind, student, decision.item), ()):
                    del left[earlier]
        else:
            left[place] = entered
            places[decision.subject].append(place)
    return list(left.values())
