"""Notices a task that hands its work to a forbidden library, however the import was spelled.

Python functions are seen as they are entered. Compiled ones start no frame, so those that a
forbidden library offers are wrapped as it is imported.
"""

import contextlib
import inspect
import os
import sys
import threading
from collections.abc import Collection, Iterator
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from grader.sandbox.hooks import ImportHook

# Lazy submodules, data containers and finalisers run unasked, and pandas asks `issparse` itself.
_HARMLESS = frozenset({"__getattr__", "__getitem__", "__del__", "__dir__", "issparse", "<module>"})


class ForbiddenCall(BaseException):
    pass


class Tripwire:
    """Armed inside `with`. `tripped` then names the first forbidden function that was called."""

    def __init__(self, libraries: Collection[str]) -> None:
        self.libraries = frozenset(libraries)
        self.tripped = ""
        self._armed = 0
        self._importing = 0
        self._folders: tuple[str, ...] = ()
        self._wrappers: dict[int, object] = {}
        for library in self.libraries & sys.modules.keys():
            self._watch(sys.modules[library])

    def install(self) -> None:
        """Watch imports from now on, and keep tracing on. This lasts as long as the process."""
        ImportHook(lambda name: name.partition(".")[0] in self.libraries, self._import).install()

    def __enter__(self) -> None:
        self._armed += 1
        if self._armed == 1:
            self.tripped = ""
            self._trace(True)

    def __exit__(self, *_: object) -> None:
        self._armed -= 1
        if not self._armed:
            self._trace(False)

    def trip(self, name: str) -> None:
        if self._armed and not self._importing:
            self.tripped = self.tripped or name[:200]
            raise ForbiddenCall(name)

    def _trace(self, on: bool) -> None:
        if self._folders:  # until one of the libraries is loaded there is nothing to see
            sys.settrace(self._entered if on else None)
            threading.settrace(self._entered if on else None)

    def _entered(self, frame: FrameType, event: str, _: object) -> None:
        code = frame.f_code
        if code.co_filename.startswith(self._folders) and code.co_name not in _HARMLESS:
            self.trip(f"{frame.f_globals.get('__name__')}.{code.co_qualname}")

    def _watch(self, package: ModuleType) -> None:
        folders = [folder + os.sep for folder in getattr(package, "__path__", ())]
        self._folders += tuple(folders or filter(None, [getattr(package, "__file__", None)]))

    @contextlib.contextmanager
    def _import(self, module: ModuleType) -> Iterator[None]:
        self._importing += 1
        self._trace(False)
        try:
            yield
            if module.__name__ in self.libraries:
                self._watch(module)
            if "._" not in module.__name__:
                self._wrap_compiled(module)
        finally:
            self._importing -= 1
            self._trace(bool(self._armed) and not self._importing)

    def _wrap_compiled(self, module: ModuleType) -> None:
        contents = vars(module)
        for name in contents.get("__all__", ()):
            value = contents.get(name)
            if id(value) not in self._wrappers:
                wrapper = self._wrapper(value, f"{module.__name__}.{name}")
                if wrapper is None:
                    continue
                self._wrappers[id(value)] = wrapper
            contents[name] = self._wrappers[id(value)]

    def _wrapper(self, value: Any, name: str) -> object | None:
        if isinstance(value, np.ufunc):
            is_numpy = getattr(np, value.__name__, None) is value
            return None if is_numpy else _Watched(value, name, self)
        if isinstance(value, type):
            return self._watched_class(value, name)
        compiled = type(value).__name__ in ("fortran", "cython_function_or_method")
        own = str(getattr(value, "__module__", "")).partition(".")[0] in self.libraries
        if compiled or (inspect.isbuiltin(value) and own):
            return _Watched(value, name, self)
        return None

    def _watched_class(self, kind: type, name: str) -> type | None:
        immutable, inheritable = kind.__flags__ & (1 << 8), kind.__flags__ & (1 << 10)
        if not (immutable and inheritable and kind.__module__.partition(".")[0] in self.libraries):
            return None

        def __init__(instance: Any, *args: Any, **kwargs: Any) -> None:
            self.trip(name)
            kind.__init__(instance, *args, **kwargs)  # type: ignore[misc]

        return type(kind.__name__, (kind,), {"__init__": __init__, "__module__": kind.__module__})


class _Watched:
    def __init__(self, function: Any, name: str, tripwire: Tripwire) -> None:
        self._function = function
        self._name = name
        self._tripwire = tripwire
        self.__doc__ = function.__doc__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self._tripwire.trip(self._name)
        return self._function(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        value = getattr(object.__getattribute__(self, "_function"), name)
        return _Watched(value, self._name, self._tripwire) if inspect.isbuiltin(value) else value
