"""The sandbox's watch on forbidden libraries, for a kernel that must be left as it was found."""

import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from grader.sandbox.delegation import Tripwire


class LiveTripwire(Tripwire):
    """It hooks no imports. When a task imports a library for the first time, mark again."""

    def __init__(self, libraries: Collection[str]) -> None:
        super().__init__(libraries)
        self._loaded = self._public_modules()

    def missed_an_import(self) -> bool:
        return bool(self._public_modules() - self._loaded)

    @contextmanager
    def laid(self, namespace: dict[str, Any]) -> Iterator[None]:
        """Compiled functions are wrapped only for now, and a debugger gets its tracing back."""
        tracers = sys.gettrace(), threading.gettrace()
        places = [vars(sys.modules[name]) for name in self._loaded] + [namespace]
        originals = [dict(place) for place in places]
        try:
            for name in self._loaded:
                self._wrap_compiled(sys.modules[name])
            namespace |= {n: self._wrappers.get(id(value), value) for n, value in namespace.items()}
            yield
        finally:
            wrappers = set(map(id, self._wrappers.values()))
            for place, original in zip(places, originals, strict=True):
                place |= {n: value for n, value in original.items() if id(place.get(n)) in wrappers}
            sys.settrace(tracers[0])
            threading.settrace(tracers[1])

    def trip(self, name: str) -> None:
        """An import is no call, and to stop one would leave the library half loaded."""
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame.f_code.co_name != "_find_and_load":
            frame = frame.f_back
        if frame is None:
            super().trip(name)

    def _public_modules(self) -> set[str]:
        names = (name for name, module in list(sys.modules.items()) if module and "._" not in name)
        return {name for name in names if name.partition(".")[0] in self.libraries}
