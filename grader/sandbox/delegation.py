"""Notices a task that hands its work to a forbidden library, however the import was spelled.

Each of the library's functions is changed as it loads, so that it reports being called: see
`prologue` for those written in Python and `compiled` for the others.
"""

import gc
import os
import sys
import threading
from collections.abc import Collection
from importlib.machinery import ExtensionFileLoader, PathFinder, SourceFileLoader
from types import FrameType, FunctionType, ModuleType
from typing import Any

from grader.sandbox.compiled import Wrapper
from grader.sandbox.prologue import bell, with_prologue

# These run unasked or compute nothing: lazy submodules, data containers, finalisers, a question
# that pandas asks, and what a student's class inherits from BaseEstimator and its mixins.
_HARMLESS = frozenset(
    """
    <module> __getattr__ __setattr__ __getitem__ __get__ __del__ __dir__ __repr__ __init_subclass__
    __getstate__ __setstate__ __instancecheck__ __subclasscheck__ __subclasshook__ __sklearn_tags__
    issparse BaseEstimator.get_params BaseEstimator.set_params TransformerMixin.fit_transform
    ClusterMixin.fit_predict _wrap_method_output.<locals>.wrapped
    """.split()  # noqa: SIM905
)
# What those call in turn is harmless only in these modules, which hold no learning method.
_SUPPORT = ("sklearn.base", "sklearn.utils", "sklearn._config", "scipy._lib", "scipy.sparse._")


class ForbiddenCall(BaseException):
    pass


class Tripwire:
    """Armed inside `with`. `tripped` then names the first forbidden function that was called.

    Without `install`, as in a live notebook, it changes nothing that lasts. It then traces,
    which is slower and sees only functions written in Python.
    """

    def __init__(self, libraries: Collection[str]) -> None:
        self.libraries = frozenset(libraries)
        self.tripped = ""
        self._armed = 0
        self._folders = tuple(folder for name in self.libraries for folder in _folders_of(name))
        self._traces = bool(self._folders)
        self._displaced: Any = None
        self._wrapper = Wrapper(self.libraries, self._notice)
        self._wrap_compiled, self._wrappers = self._wrapper.wrap, self._wrapper.made

    def install(self) -> None:
        """This lasts as long as the process, and holds in all its threads."""
        self._traces = False

        def ring(_: object) -> None:
            if self._armed:
                self._entered(sys._getframe(1))

        self._bell = bell(ring)
        self._wrapper.lasting = True
        # The loaders, and not an import hook, which a path or an emptied `meta_path` would avoid.
        self._adjust(SourceFileLoader, "get_code")
        self._adjust(SourceFileLoader, "exec_module")
        self._adjust(ExtensionFileLoader, "create_module")
        self._adjust(ExtensionFileLoader, "exec_module")
        if self.libraries & sys.modules.keys():
            for found in gc.get_objects():
                if type(found) is FunctionType and self._is_theirs(found.__code__.co_filename):
                    found.__code__ = with_prologue(found.__code__, self._bell)

    def __enter__(self) -> None:
        self._armed += 1
        if self._armed == 1:
            self.tripped = ""
            if self._traces:
                self._displaced = sys.gettrace(), threading.gettrace()
                sys.settrace(self._traced)
                threading.settrace(self._traced)

    def __exit__(self, *_: object) -> None:
        self._armed -= 1
        if self._traces and not self._armed:
            sys.settrace(self._displaced[0])
            threading.settrace(self._displaced[1])

    def trip(self, name: str) -> None:
        self.tripped = self.tripped or name[:200]
        raise ForbiddenCall(name)

    def _notice(self, name: str, is_support: bool = False) -> None:
        """Trips, unless the library is being imported or only looking after itself."""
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

    def _traced(self, frame: FrameType, event: str, _: object) -> None:
        if self._is_theirs(frame.f_code.co_filename):
            self._entered(frame)

    def _entered(self, frame: FrameType) -> None:
        code, module = frame.f_code, _module_of(frame)
        if code.co_name not in _HARMLESS and code.co_qualname not in _HARMLESS:
            self._notice(f"{module}.{code.co_qualname}", module.startswith(_SUPPORT))

    def _adjust(self, loader_class: type, method: str) -> None:
        original = getattr(loader_class, method)

        def load_forbidden(loader: Any, subject: Any) -> Any:
            result = original(loader, subject)
            if method == "get_code":
                return with_prologue(result, self._bell)
            if method == "exec_module" and isinstance(subject, ModuleType):
                self._wrap_compiled(subject)
            return result

        def load(loader: Any, subject: Any) -> Any:
            is_named = loader.name.partition(".")[0] in self.libraries
            if is_named or self._is_theirs(os.path.normpath(loader.path)):
                return load_forbidden(loader, subject)
            return original(loader, subject)

        setattr(loader_class, method, load)


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _folders_of(library: str) -> list[str]:
    """Found without importing it."""
    spec = PathFinder.find_spec(library)
    if spec is None:
        return []
    folders = [folder + os.sep for folder in spec.submodule_search_locations or ()]
    return folders or [str(spec.origin)]
