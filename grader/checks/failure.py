"""The exception and the helpers with which a check fails."""

import numbers
from typing import Any, Literal, NoReturn

UNSET: Any = object()
Kind = Literal["value", "shape", "transposed", "none", "draws"]


class Mismatch(AssertionError):
    """A wrong answer. It keeps the raw values, which are formatted only if they are shown."""

    def __init__(
        self,
        message: str,
        *,
        expected: Any = UNSET,
        actual: Any = UNSET,
        difference: str = "",
        kind: Kind = "value",
        credit: float = 0,
    ) -> None:
        self.message = message
        self.expected = expected
        self.actual = actual
        self.difference = difference
        self.kind = kind
        self.credit = credit

    def __str__(self) -> str:
        return f"{self.message} {self.difference}".strip()


def fail(message: str, *, expected: Any = UNSET, actual: Any = UNSET) -> NoReturn:
    """Fail the check. `actual` defaults to what the student's last call returned."""
    raise Mismatch(message, expected=expected, actual=actual)


def require(condition: object, message: str, *, expected: Any = UNSET, actual: Any = UNSET) -> None:
    if not condition:
        fail(message, expected=expected, actual=actual)


def partial_credit(share: float, message: str) -> None:
    """End the check with this share, from 0 to 1, of its points. At 1 the check goes on."""
    if not isinstance(share, numbers.Real) or not 0 <= share <= 1:
        raise InvalidCredit(f"partial_credit needs a share from 0 to 1, not {share!r}")
    if share < 1:
        raise Mismatch(message, credit=float(share))


class InvalidCredit(Exception):
    """`partial_credit` got a share outside 0 to 1. This is a grader fault, not a lost mark."""
