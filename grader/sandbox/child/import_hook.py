"""Lets the sandbox adjust a library at the moment it is imported."""

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


class ImportHook:
    """Runs the import of each module that is `wanted` inside `around(module)`."""

    def __init__(
        self,
        wanted: Callable[[str], bool],
        around: Callable[[ModuleType], AbstractContextManager[object]],
    ) -> None:
        self.wanted = wanted
        self.around = around

    def install(self) -> None:
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if self.wanted(name) else None
        if spec is not None and spec.origin is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def exec_module(module: ModuleType) -> None:
                with self.around(module):
                    execute(module)

            loader.exec_module = exec_module
        return spec
