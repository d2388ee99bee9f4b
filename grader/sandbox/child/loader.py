"""Runs a submission's statements, and imports its own modules in the same way."""

import ast
import builtins
import importlib.util
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib import machinery
from inspect import CO_COROUTINE
from types import CodeType, ModuleType
from typing import Any

from grader.submission.document import read_module
from grader.submission.program import Mode, Program
from grader.submission.watched_calls import CALLED, with_watched_calls

# How libraries name an optional one that they lack.
_ADVISED = re.compile(r"(?:Import|dependency|pip install|conda to install) [`']?([a-z]\w+)")


class Loader:
    """Unless it `is_strict`, a module's failing statement is left out, and put in `failures`."""

    def __init__(self, scratch: str, is_strict: bool) -> None:
        self._scratch, self._is_strict = scratch, is_strict
        self.failures: list[BaseException] = []
        self.failed_imports: list[str] = []
        self.replaced: set[str] = set()  # libraries that a submitted file has taken the place of
        self._own_names: set[str] = set()
        self._is_students = cache(self._is_students_file)  # libraries import in their inner loops

    def is_inside(self, path: str) -> bool:
        return (path + os.sep).startswith(self._scratch + os.sep)

    def execute(self, code: CodeType, namespace: dict[str, Any], in_loop: bool = False) -> None:
        awaits = code.co_flags & CO_COROUTINE

        async def run() -> None:
            result = eval(code, namespace)
            if awaits:
                await result

        if awaits or in_loop:
            self._loop.run_until_complete(run())
        else:
            exec(code, namespace)

    @cached_property
    def _loop(self) -> Any:
        import asyncio

        asyncio.set_event_loop(loop := asyncio.new_event_loop())
        return loop

    def run_file(self, path: str, namespace: dict[str, Any]) -> None:
        with open(path, "rb") as file:
            content, path = file.read(), os.path.abspath(path)
        watches_calls = CALLED in vars(builtins)
        if self._is_strict:
            tree = ast.parse(content, path)
            tree = with_watched_calls(tree) if watches_calls else tree
            return exec(compile(tree, path, "exec", dont_inherit=True), namespace)
        mode = Mode(in_full=namespace.get("__name__") == "__main__")
        program = Program(read_module(path, content), mode, path, watches_calls)
        for note in program.notes:
            line = note.location.line if note.location else 1
            self.failures.append(SyntaxError(note.message.partition(": ")[2], (path, line, 0, "")))
        for instruction in program.instructions:
            try:
                self.execute(instruction.code, namespace)
            except MemoryError:
                raise
            except (Exception, SystemExit) as error:
                self.failures.append(error)
        return None

    def install(self, first: list[str], libraries_first: bool) -> None:
        """`first` come before the libraries. All other folders of the submission come after."""
        sys.path_hooks.insert(0, self._finder_for)
        sys.path_importer_cache.pop("", None)
        rest = []
        for folder, modules in _modules_by_folder(self._scratch):
            self._own_names |= {*modules, os.path.basename(folder)} if modules else set()
            rest += [folder] * bool(modules or folder == self._scratch)
        if os.path.isdir(os.path.join(self._scratch, "grader", "sandbox")):  # a handout's copy
            self._own_names.discard("grader")
        sys.path[:] = [*sys.path, *first] if libraries_first else [*first, *sys.path]
        sys.path += [] if self._is_strict else [folder for folder in rest if folder not in first]
        plain_import, plain_find = builtins.__import__, importlib.util.find_spec

        def __import__(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> ModuleType:
            is_students = not level and self._is_students(sys._getframe(1).f_code.co_filename)
            if is_students:
                self._unload_if_replaced(name.partition(".")[0])
            try:
                return plain_import(name, globals, locals, fromlist, level)
            except Exception:
                if is_students and not self._is_own_module(name.partition(".")[0]):
                    self.failed_imports.append(name)
                raise

        def find_spec(name: str, package: str | None = None) -> Any:
            spec = plain_find(name, package)
            if spec is None and self._is_students(sys._getframe(1).f_code.co_filename):
                self.failed_imports.append(name)
            return spec

        builtins.__import__, importlib.util.find_spec = __import__, find_spec

    def _is_students_file(self, file: str) -> bool:
        """Cells and the graded file have no folder in their names."""
        return self.is_inside(file) or not (os.path.isabs(file) or file.startswith("<frozen"))

    def _unload_if_replaced(self, name: str) -> None:
        """Lets a file replace a library that is loaded here, but would not be in a new Python."""
        loaded = sys.modules.get(name)
        origin = str(getattr(getattr(loaded, "__spec__", None), "origin", "built-in"))
        is_library = origin not in ("built-in", "frozen") and not self.is_inside(origin)
        if name in self._own_names and (loaded is None or is_library):
            others = [folder for folder in sys.path if not self.is_inside(os.path.abspath(folder))]
            if self._is_own_module(name) and (
                name == "grader" or machinery.PathFinder.find_spec(name, others)
            ):
                self.replaced.add(name)
                for key in [key for key in sys.modules if key.partition(".")[0] == name]:
                    del sys.modules[key]

    def _is_own_module(self, name: str) -> bool:
        spec = machinery.PathFinder.find_spec(name)
        places = [spec.origin] if spec and spec.origin else spec and spec.submodule_search_locations
        return any(map(self.is_inside, places or ()))

    def note_failed_import(self, error: BaseException | None) -> None:
        """A library may import another for the student, as pandas does to read a spreadsheet."""
        for _ in range(5):
            if isinstance(error, ModuleNotFoundError) and isinstance(error.name, str):
                with suppress(ValueError, ImportError):
                    is_own = self._is_own_module(error.name.partition(".")[0])
                    self.failed_imports += [] if is_own else [error.name]
            elif type(error) is ImportError and not error.name:
                self.failed_imports += _ADVISED.findall(str(error))[:1]
            elif isinstance(error, PermissionError):
                self.failed_imports += self._libraries_being_imported(error)[:1]
            error = error and (error.__cause__ or error.__context__)

    def _libraries_being_imported(self, error: BaseException) -> list[str]:
        frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
        return [
            str(frame.f_globals.get("__name__"))
            for frame in frames
            if frame.f_code.co_name == "<module>"
            and not self._is_students(frame.f_code.co_filename)
        ]

    def _finder_for(self, folder: str) -> machinery.FileFinder:
        folder = os.path.abspath(folder)
        if not (self.is_inside(folder) and os.path.isdir(folder)):
            raise ImportError("not a folder of the submission")
        run_file = self.run_file

        class StatementLoader(machinery.SourceFileLoader):
            is_students = True

            def exec_module(self, module: ModuleType) -> None:
                run_file(self.path, vars(module))

        return _Finder(
            folder,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (StatementLoader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )


def _modules_by_folder(folder: str) -> Iterator[tuple[str, list[str]]]:
    """`os.walk` would follow each link to large data, to see whether it is a folder."""
    entries = list(os.scandir(folder))
    yield folder, [entry.name[:-3] for entry in entries if entry.name.endswith(".py")]
    for path in sorted(entry.path for entry in entries if entry.is_dir(follow_symlinks=False)):
        yield from _modules_by_folder(path)


class _Finder(machinery.FileFinder):
    def find_spec(self, fullname: str, target: ModuleType | None = None) -> Any:
        self.invalidate_caches()  # a notebook writes a module and imports it within one tick
        return super().find_spec(fullname, target)
