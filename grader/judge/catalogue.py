"""Recognises a known mistake by behaviour alone."""

from msgspec import Struct

from grader.judge.signature import BROKEN, Signature, alike
from grader.result import Diagnosis


class Known(Struct):
    diagnosis: Diagnosis
    signature: Signature


class Catalogue(Struct):
    """One task's right signature and its known wrong ones."""

    right: Signature = []
    known: list[Known] = []

    def recognise(self, signature: Signature) -> Diagnosis | None:
        """The one mistake that behaves like this. With none, or two, nothing is said."""
        if self.is_right(signature) or not has_values(signature):
            return None
        found = self.matches(signature)
        if not found:
            found = {k.diagnosis for k in self.known if self._fits_between_crashes(signature, k)}
        return found.pop() if len(found) == 1 else None

    def is_right(self, signature: Signature) -> bool:
        return alike(signature, self.right)

    def matches(self, signature: Signature) -> set[Diagnosis]:
        return {known.diagnosis for known in self.known if alike(signature, known.signature)}

    def _fits_between_crashes(self, signature: Signature, known: Known) -> bool:
        """A second bug that crashes a few edge cases need not hide the first."""
        readings = zip(signature, known.signature, self.right, strict=True)
        rest = [(seen, wrong, right) for seen, wrong, right in readings if seen != BROKEN]
        telling = sum(not alike(wrong, right) for _, wrong, right in rest)
        return (
            3 * len(rest) >= 2 * len(signature)
            and telling >= 3
            and all(alike(seen, wrong) for seen, wrong, _ in rest)
        )


def has_values(signature: Signature) -> bool:
    """Code that fails on every probe could be failing for any reason."""
    return any(
        reading is not None and not (isinstance(reading, str) and reading.startswith("\0"))
        for reading in signature
    )
