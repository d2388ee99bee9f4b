"""Names the mistake behind a task's failures, or says nothing. It never changes a mark."""

from collections.abc import Callable

from msgspec import Struct

from grader.checks.declarations import Probe
from grader.checks.side_rules import NO_EXTRA_AXIS, waiving
from grader.judge.diagnosis import detectors
from grader.judge.diagnosis.catalogue import Catalogue
from grader.judge.diagnosis.second_faults import despite_another_fault
from grader.judge.diagnosis.signature import Squeezed, behaviour_digest, take_signature
from grader.judge.running.outcome import Outcome
from grader.judge.running.session import Session
from grader.result import CheckStatus, Diagnosis

BROKEN_HELPER = "broken-helper"


class Finding(Struct, frozen=True):
    diagnosis: Diagnosis | None = None
    behaviour: str = ""  # a digest of wrong outputs that nothing explains
    examined: bool = False

    @property
    def id(self) -> str:
        return self.diagnosis.id if self.diagnosis else ""


def blame_helpers(helpers: list[str], certain: bool) -> Finding:
    names = " and ".join(f"`{name}`" for name in helpers)
    opening = "This task fails only because it calls" if certain else "This task calls"
    message = f"{opening} {names}, which must be fixed first."
    return Finding(Diagnosis(id=BROKEN_HELPER, message=message), examined=True)


def diagnose(
    task: str,
    failures: list[Outcome],
    session: Session,
    probes: list[Probe],
    known: Callable[[str], Catalogue],
    quote: bool,
) -> Finding:
    """Finds the mistake behind the failures. Set `quote` only before any hidden check has run."""
    wrong = [f for f in failures if f.status in (CheckStatus.FAILED, CheckStatus.ERROR) and f.call]
    if not wrong or any(failure.halted for failure in failures):
        return Finding(examined=True)
    document = session.program.holder_of(task) if session.program else None
    certain = next(filter(None, map(detectors.from_exception, wrong)), None)
    certain = certain or (detectors.global_for_argument(document, task) if document else None)
    if certain:
        return Finding(certain, examined=True)

    catalogue = known(task)
    signature = take_signature(probes, session) or []
    if len(signature) != len(catalogue.right):
        return Finding(examined=True)
    diagnosis, readings = catalogue.recognise(signature), signature
    broken = {rule: breach for f in reversed(wrong) for rule, breach in f.broken_rules.items()}
    if broken and not diagnosis:
        with waiving(broken):
            readings = take_signature(probes, session) or signature
        if NO_EXTRA_AXIS in broken:
            catalogue, readings = catalogue.ignoring_axes(), list(Squeezed(readings))
        diagnosis = catalogue.recognise(readings)
    first = next((failure for failure in wrong if not failure.is_right), wrong[0])
    diagnosis = (
        diagnosis
        or detectors.array_for_number(first)
        or detectors.missing_return(first, document, task)
        or (None if first.is_right else detectors.from_form(first))
        or detectors.from_proportion(readings, catalogue.right, quote)
        or despite_another_fault(readings, catalogue)
        or next(filter(None, map(detectors.from_form, broken.values())), None)
    )
    unexplained = diagnosis is None and not catalogue.is_right(readings)
    return Finding(diagnosis, behaviour_digest(signature) if unexplained else "", examined=True)
