"""`@inside`: a function that runs in the student's process, on their real objects."""

import functools
import io
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from grader.errors import CourseError

_ANSWERS = ("reference", "oracle", "mistakes")


class Inside:
    __name__: str

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        functools.update_wrapper(self, function)
        self.key = f"{Path(function.__code__.co_filename).stem}.{function.__qualname__}"
        if function.__closure__:
            name = function.__code__.co_freevars[0]
            raise self._refusal(f"uses `{name}` of the function around it. Pass it as an argument")

    def __call__(self, solution: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not hasattr(type(solution), "__inside__"):  # one calls another, already inside
            return self.function(solution, *args, **kwargs)
        return solution.__inside__(self, args, kwargs)

    @functools.cached_property
    def code(self) -> bytes:
        """The function, the course's helpers that it names, and the names of its imports."""
        import cloudpickle

        package, refusal = self.function.__module__.partition(".")[0], self._refusal

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, value: Any) -> Any:
                if isinstance(value, Inside):
                    return functools.partial, (value.function,)
                is_module = isinstance(value, ModuleType)
                home = str(value.__name__ if is_module else getattr(value, "__module__", ""))
                top, _, file = home.partition(".")
                if top == "grader":
                    raise refusal("uses Fairmark itself. Return a value, and compare it outside")
                if top == package and file in _ANSWERS:
                    raise refusal(f"would send part of {file}.py to the student")
                if top == package and is_module:
                    raise refusal(f"would send all of {file}.py. Import only the names it needs")
                return super().reducer_override(value)

        cloudpickle.register_pickle_by_value(sys.modules[package])
        try:
            Pickler(stream := io.BytesIO()).dump(self.function)
        finally:
            cloudpickle.unregister_pickle_by_value(sys.modules[package])
        return stream.getvalue()

    def _refusal(self, reason: str) -> CourseError:
        code = self.function.__code__
        return CourseError(f"{code.co_filename}:{code.co_firstlineno}: {self.__name__} {reason}.")


def inside(function: Any) -> Callable[..., Any]:
    """Call it with `student` or `reference` first. It is given that solution's real module."""
    return Inside(function)
