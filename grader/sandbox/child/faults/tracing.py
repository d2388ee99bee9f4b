"""Records the lines that the student's code runs, and what each does to its variables."""

import reprlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from types import FrameType
from typing import Any

import numpy as np

from grader.sandbox.child.faults.edits import statements_in
from grader.sandbox.child.faults.functions import OwnFunction

Line = tuple[str, int]  # a file, and where a statement begins in it
MOST_ROWS = 400


class _Short(reprlib.Repr):
    def repr_instance(self, x: Any, level: int) -> str:
        kind: Any = type(x)
        if kind.__repr__ is object.__repr__:  # its address would differ from run to run
            return f"<{kind.__name__} object>"
        return super().repr_instance(x, level)


_short = _Short()
_short.maxlist = _short.maxtuple = _short.maxset = 8
_short.maxstring = _short.maxother = 40


class Tracer:
    def __init__(self, functions: Sequence[OwnFunction]) -> None:
        self.starts: dict[Line, Line] = {}
        for function in functions:
            for placed in statements_in(function.node.body, []):
                node = placed.node
                last = node.body[0].lineno - 1 if hasattr(node, "body") else node.end_lineno
                for number in range(node.lineno, max(last or 0, node.lineno) + 1):
                    self.starts[function.file, number] = function.file, node.lineno
        self._names = {(function.file, function.node.name) for function in functions}

    @contextmanager
    def watching(self, after: Callable[[Line, FrameType, str, Any], None]) -> Iterator[None]:
        """Calls `after` when a statement, or the heading of one, has run."""

        def begin(frame: FrameType, event: str, value: Any) -> Any:
            file, current = frame.f_code.co_filename, None

            def step(frame: FrameType, event: str, value: Any) -> Any:
                nonlocal current
                line = self.starts.get((file, frame.f_lineno)) if event == "line" else None
                if current and (event != "line" or (line and line != current)):
                    after(current, frame, event, value)
                    current = None
                current = line or current
                return step

            return step if (file, frame.f_code.co_name) in self._names else None

        sys.settrace(begin)
        try:
            yield
        finally:
            sys.settrace(None)

    def lines_run(self, run: Callable[[], object]) -> list[Line]:
        lines: list[Line] = []
        with self.watching(lambda line, *_: lines.append(line)):
            run()
        return lines


class StepTable:
    """A row for each statement that ran, with the variables that it changed."""

    def __init__(self, only_the_last_call: bool = False) -> None:
        self._only_the_last_call = only_the_last_call
        self.rows: list[tuple[str, int, list[tuple[str, str]]]] = []
        self.count = 0
        self._shown: dict[int, dict[str, str]] = {}

    def add(self, line: Line, frame: FrameType, event: str, value: Any) -> None:
        if self._only_the_last_call and not self._shown:
            self.rows, self.count = [], 0
        self.count += 1
        if self.count > MOST_ROWS and event == "line":
            return
        code, now = frame.f_code, variables_of(frame)
        arguments = code.co_varnames[: code.co_argcount]
        texts = {name: shortly(value) for name, value in now.items()}
        first = {
            name: texts[name] for name in texts if name in arguments or name.startswith("self.")
        }
        before = self._shown.get(id(frame), first)
        changed = [(name, text) for name, text in texts.items() if before.get(name) != text]
        self._shown[id(frame)] = texts
        if event == "return":
            del self._shown[id(frame)]
            changed.append(("returns", shortly(value)))
        elif event == "exception":
            changed.append(("raises", value[0].__name__))
        self.rows[MOST_ROWS:] = [(*line, changed[-6:])]  # past the limit, only the last


def variables_of(frame: FrameType) -> dict[str, Any]:
    names = {name: value for name, value in frame.f_locals.items() if not callable(value)}
    own = getattr(frame.f_locals.get("self"), "__dict__", {})
    names.pop("self", None)
    return names | {f"self.{name}": value for name, value in own.items()}


def shortly(value: Any) -> str:
    if hasattr(value, "detach"):
        value = value.detach().numpy()
    if isinstance(value, np.ndarray) and value.size > 12:
        return f"array of shape {value.shape}, starting {shortly(value.ravel()[:3])}"
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return _short.repr(_rounded(value))[:120]


def _rounded(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dict):  # a `defaultdict`'s own text would leave no room for its items
        return {key: _rounded(value[key]) for key in islice(value, 9)}
    if type(value) in (list, tuple):
        return type(value)(map(_rounded, value[:9]))
    return float(f"{value:.4g}") if isinstance(value, float) else value
