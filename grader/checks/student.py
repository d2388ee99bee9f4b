"""The `student` fixture, and all that a check may ask of the solution behind it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol


class Solution(Protocol):
    echoes: bool  # whether what it prints is also written to `sys.stdout` here

    def lookup(self, name: str) -> Any: ...
    def inside(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...
    def changed_an_argument(self) -> bool: ...


class Student:
    """Each attribute is a top-level name of the submission: its value, or a handle to it."""

    __solution__: Solution

    def __init__(self, solution: Solution) -> None:
        vars(self)["__solution__"] = solution

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"To set the student's `{name}`, use a function with @inside.")

    def __inside__(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self.__solution__.inside(function, args, kwargs)

    def __repr__(self) -> str:
        return "student"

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
