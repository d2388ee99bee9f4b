"""Notices a task that hands its work to a forbidden library, however the import was spelled.

`sys.monitoring` reports the start of each of the library's Python functions, or on 3.11 `prologue`
does. Compiled functions start no frame, so `compiled` wraps them.
"""

import builtins
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ExtensionFileLoader, PathFinder, SourceFileLoader
from inspect import CO_OPTIMIZED
from types import CodeType, FrameType, ModuleType
from typing import Any

from grader.sandbox.child.forbidden.compiled import Wrapper
from grader.sandbox.child.forbidden.own_calls import OwnCalls
from grader.sandbox.child.forbidden.prologue import Prologues, replace_code

# These run unasked or compute nothing: lazy submodules, data containers, finalisers, a question
# that pandas asks, and what a student's class inherits from BaseEstimator and its mixins.
_HARMLESS = frozenset(
    """
    __getattr__ __setattr__ __getitem__ __get__ __del__ __dir__ __repr__ __init_subclass__
    __getstate__ __setstate__ __instancecheck__ __subclasscheck__ __subclasshook__ __sklearn_tags__
    issparse BaseEstimator.get_params BaseEstimator.set_params TransformerMixin.fit_transform
    ClusterMixin.fit_predict _wrap_method_output.<locals>.wrapped
    """.split()  # noqa: SIM905
)
# What those call in turn is harmless only in these modules, which hold no learning method.
_SUPPORT = ("sklearn.base", "sklearn.utils", "sklearn._config", "scipy._lib", "scipy.sparse._")


class ForbiddenCall(BaseException):
    pass


class ForbiddenWatch:
    """Armed inside `with`. `tripped` then names the first forbidden function that was called."""

    def __init__(self, libraries: Collection[str] = (), calls: Collection[str] = ()) -> None:
        self._calls = calls
        self.own_calls = OwnCalls((), self.trip)
        self.libraries = frozenset(libraries)
        self.tripped = ""
        self._armed = 0
        self._folders = tuple(folder for name in self.libraries for folder in _folders_of(name))
        self._wrapper = Wrapper(self.libraries, self._notice)
        self._prologues = Prologues(lambda _: self._started(sys._getframe(1)))

    @contextmanager
    def installed(self, *namespaces: dict[str, Any]) -> Iterator[None]:
        """It holds in all threads. `namespaces` may already hold functions of the libraries."""
        with ExitStack() as undo:
            undo.callback(self._wrapper.unwrap, namespaces)
            self._wrapper.wrap_loaded(namespaces)
            # The loaders, and not an import hook, which an emptied `meta_path` would avoid.
            self._adjust(undo, SourceFileLoader, "exec_module")
            self._adjust(undo, ExtensionFileLoader, "create_module")
            self._adjust(undo, ExtensionFileLoader, "exec_module")
            self._report_starts(undo)
            self.own_calls = OwnCalls(
                self._calls, lambda name: self.trip(name) if self._armed else None
            )
            for name, watcher in self.own_calls.builtins().items():
                setattr(builtins, name, watcher)
                undo.callback(delattr, builtins, name)
            yield

    def _report_starts(self, undo: ExitStack) -> None:
        if sys.version_info >= (3, 12):
            monitoring, start = sys.monitoring, sys.monitoring.events.PY_START

            def on_start(code: CodeType, _: int) -> object:
                if not (code.co_flags & CO_OPTIMIZED and self._is_theirs(code.co_filename)):
                    return monitoring.DISABLE  # so honest code pays once for each function
                self._started(sys._getframe(1))
                return None

            tool = next(n for n in (4, 3, 5, 2, 1, 0) if monitoring.get_tool(n) is None)
            monitoring.use_tool_id(tool, "fairmark")
            undo.callback(monitoring.free_tool_id, tool)
            undo.callback(monitoring.set_events, tool, 0)
            monitoring.register_callback(tool, start, on_start)
            monitoring.set_events(tool, start)
            monitoring.restart_events()  # an earlier watch may have had other libraries
        else:
            add = self._prologues.added
            self._adjust(undo, SourceFileLoader, "get_code")
            undo.callback(replace_code, self._prologues.removed)
            if self.libraries & sys.modules.keys():
                replace_code(lambda code: add(code) if self._is_theirs(code.co_filename) else code)

    def __enter__(self) -> None:
        self._armed += 1
        if self._armed == 1:
            self.tripped = ""

    def __exit__(self, *_: object) -> None:
        self._armed -= 1

    def trip(self, name: str) -> None:
        self.tripped = self.tripped or name[:200]
        raise ForbiddenCall(name)

    def _notice(self, name: str, is_support: bool = False) -> None:
        """Records the call, unless it is part of the library's import or clean-up."""
        if not self._armed:
            return
        caller: FrameType | None = sys._getframe(1)
        while caller and caller.f_globals is globals():
            caller = caller.f_back
        while caller and (caller := caller.f_back):  # from the caller of the function named
            code = caller.f_code
            if code.co_name == "load_forbidden" and caller.f_globals is globals():
                return
            if self._is_theirs(code.co_filename):
                if is_support or code.co_name == "<module>":
                    return
            elif _module_of(caller).partition(".")[0] not in sys.stdlib_module_names:
                is_support = False
        self.trip(name)

    def _is_theirs(self, file: str) -> bool:
        return file.startswith(self._folders)

    def _started(self, frame: FrameType) -> None:
        code = frame.f_code
        if self._armed and code.co_name not in _HARMLESS and code.co_qualname not in _HARMLESS:
            module = _module_of(frame)
            self._notice(f"{module}.{code.co_qualname}", module.startswith(_SUPPORT))

    def _adjust(self, undo: ExitStack, loader_class: type, method: str) -> None:
        original = getattr(loader_class, method)

        def load_forbidden(loader: Any, subject: Any) -> Any:
            result = original(loader, subject)
            if method == "get_code":
                return self._prologues.added(result)
            if method == "exec_module" and isinstance(subject, ModuleType):
                self._wrapper.wrap(subject)
            return result

        def load(loader: Any, subject: Any) -> Any:
            is_named = loader.name.partition(".")[0] in self.libraries
            if is_named or self._is_theirs(os.path.normpath(loader.path)):
                return load_forbidden(loader, subject)
            return original(loader, subject)

        undo.callback(setattr, loader_class, method, original)
        setattr(loader_class, method, load)


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _folders_of(library: str) -> list[str]:
    """The folders of a library, found without importing it."""
    spec = PathFinder.find_spec(library)
    if spec is None:
        return []
    folders = [folder + os.sep for folder in spec.submodule_search_locations or ()]
    return folders or [str(spec.origin)]
