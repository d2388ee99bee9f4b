"""The `student` fixture, and all that a check may ask of the solution behind it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol


class Solution(Protocol):
    echoes: bool  # whether what it prints is also written to `sys.stdout` here

    def lookup(self, name: str) -> Any: ...
    def changed_an_argument(self) -> bool: ...


class Student:
    """Each attribute is a top-level name of the submission: its value, or a handle to it."""

    def __init__(self, solution: Solution) -> None:
        self.__solution__ = solution

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__solution__.lookup(name)


@contextmanager
def echoing(student: Student) -> Iterator[None]:
    solution = student.__solution__
    before, solution.echoes = solution.echoes, True  # one check may call another
    try:
        yield
    finally:
        solution.echoes = before
