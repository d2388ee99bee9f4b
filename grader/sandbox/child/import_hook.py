"""Lets the sandbox adjust a library at the moment it is imported."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


class ImportHook:
    """Calls `adjustments[name](module)` once the module of that name has run."""

    def __init__(self, adjustments: Mapping[str, Callable[[Any], None]]) -> None:
        self._adjustments = adjustments

    def install(self) -> None:
        sys.meta_path.insert(0, self)
        for name in self._adjustments.keys() & sys.modules.keys():
            self._adjustments[name](sys.modules[name])

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in self._adjustments else None
        # A student's own file of that name is not the library.
        if spec is not None and spec.origin and not getattr(spec.loader, "is_students", False):
            loader: Any = spec.loader
            execute = loader.exec_module

            def exec_module(module: ModuleType) -> None:
                execute(module)
                self._adjustments[name](module)

            loader.exec_module = exec_module
        return spec
