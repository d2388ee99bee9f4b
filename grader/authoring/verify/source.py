"""Finds what is doubtful in a source notebook, without running it."""

from collections.abc import Iterator

from grader.course import Exercise


def problems_in_settings(exercise: Exercise) -> Iterator[str]:
    assert exercise.assignment
    known = {name for test in exercise.assignment.tests for name in (test.name, test.id)}
    for name in exercise.settings.skipped_tests:
        if name not in known:
            yield f"{exercise.place_of(name)}: `skipped_tests` names {name!r}, which is no test"


def warnings_on_source(exercise: Exercise) -> Iterator[str]:
    assert exercise.assignment
    yield from (note.rstrip(".") for note in exercise.assignment.notes)
    yield from (f"{name} is skipped, and earns nothing" for name in exercise.settings.skipped_tests)
    for name in exercise.assignment.unsolved:
        yield f"{name} has no solution, so nothing shows that its tests can be passed"
