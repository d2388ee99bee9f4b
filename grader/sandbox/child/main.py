"""The student's process: runs their top-level code, and then answers the judge's calls."""

import _thread
import builtins
import linecache
import marshal
import os
import sys
from contextlib import suppress
from itertools import takewhile
from types import ModuleType
from typing import Any, NoReturn

from grader.sandbox.child import cell_tests, chance, environment  # noqa: F401 (steps name it)
from grader.sandbox.child.forbidden.watch import ForbiddenWatch
from grader.sandbox.child.loader import Loader
from grader.sandbox.child.open_figures import OpenFigures
from grader.sandbox.child.shell import Shell
from grader.sandbox.child.student_end import StudentEnd
from grader.sandbox.protocol.framing import receive, send
from grader.sandbox.protocol.messages import (
    Ask,
    Begin,
    Finish,
    Flood,
    Message,
    Reply,
    Request,
    Run,
    Serve,
    decode_from_judge,
)

MOST_PASSED_OVER = 20  # statements of helper modules, for one import


class Child:
    def __init__(self, incoming: int, outgoing: int, watch: ForbiddenWatch, room: float) -> None:
        self._incoming = os.fdopen(incoming, "rb", closefd=False)
        self._outgoing = os.fdopen(outgoing, "wb", closefd=False)
        self._turn = _thread.RLock()
        self._scratch = os.getcwd()
        self._sources: dict[str, str] = {}
        self._tasks: list[str] = []
        self._cell = ""  # the one that is running
        self._functions: dict[str, Any] = {}  # the last one that they meant by each name
        self._figures = OpenFigures()
        self._module = ModuleType("__main__")
        self._last_library = next(reversed(sys.modules))
        self._end = StudentEnd(self._ask, self._module, self._is_own, watch)
        self._end.room = room

    def serve(self, confinement: list[str]) -> NoReturn:
        begin = self._receive()
        assert isinstance(begin, Begin)
        self._begin(begin)
        self._send(Reply(list(confinement)))
        while True:
            request = self._receive()
            if not isinstance(request, Reply):
                self._send(self._handle(request))

    def _ask(self, question: Ask) -> Reply:
        with self._turn:  # a task may use the judge's models from several threads
            self._send(question)
            while not isinstance(message := self._receive(), Reply):
                self._send(self._handle(message))
            return message

    def _send(self, message: Message) -> None:
        send(self._outgoing, message)

    def _receive(self) -> Request | Reply:
        if (body := receive(self._incoming)) is None:
            os._exit(0)
        return decode_from_judge(body)

    def _handle(self, request: Request) -> Reply:
        match request:
            case Run():
                self._figures.end_check()
                reply = self._run(request)
            case Finish():
                reply = self._finish(request)
            case Serve():
                reply = self._end.serve(request, self._helper_namespaces(), self._tasks)
            case Ask():
                if request.begins_check:
                    self._figures.begin_check()
                reply = self._end.answer(request)
        reply.printed = environment.printed.take()
        reply.threads = _thread._count()
        if failed := self._loader.failed_imports:
            reply.failed_imports = [name[:200] for name in dict.fromkeys(failed)][:100]
            failed.clear()
        return reply

    def _is_own(self, file: str) -> bool:
        return file in self._sources or file.startswith(self._scratch)

    def _begin(self, request: Begin) -> None:
        self._sources, self._tasks = request.sources, request.tasks
        self._loader = Loader(self._scratch, request.helpers_raise)
        self._end.on_error = self._loader.note_failed_import
        module, path = self._module, os.path.normpath(os.path.join(self._scratch, request.file))
        module.__name__, module.__file__ = request.module, path
        folder = os.path.dirname(path)
        if folder != self._scratch:  # for relative imports, as under `python -m package.module`
            module.__package__ = os.path.relpath(folder, self._scratch).replace(os.sep, ".")
        if os.path.basename(folder) == request.module:  # it takes the name of its own package
            module.__path__ = [folder]
        sys.modules["__main__"] = sys.modules[request.module] = module
        sys.argv = [os.path.basename(path)]
        os.makedirs(folder, exist_ok=True)
        os.chdir(os.path.join(self._scratch, request.working_folder))
        # A kernel imports from wherever it works at the time.
        self._loader.install([""] * request.is_notebook + [folder], request.libraries_first)
        for name, source in request.sources.items():
            linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        environment.take_over_streams()
        environment.printed.on_flood = lambda: self._send(Flood())
        if request.is_notebook or request.calls_ipython:
            self._shell = Shell(vars(module), self._loader)
        self._request = request
        chance.seed_all()

    def _run(self, request: Run) -> Reply:
        reply, namespace = Reply(), vars(self._module)
        environment.figures.wanted = request.draw
        code = marshal.loads(request.code)
        before = {name: namespace.get(name) for name in (*self._tasks, *code.co_names)}
        try:
            self._enter_cell(code.co_filename)
            self._loader.execute(code, namespace, in_loop=self._request.has_running_loop)
            if request.ends_cell:
                environment.figures.show()
        except BaseException as error:
            reply.raised = self._end.describe(error)
        if passed_over := self._loader.failures:
            reply.passed_over = [*map(self._end.describe, passed_over[:MOST_PASSED_OVER])]
            passed_over.clear()
        reply.bound = [task for task in self._tasks if namespace.get(task) is not before[task]]
        for name in () if request.is_leftover_stub else {*code.co_names, *reply.bound}:
            value = namespace.get(name)
            # A demo often imports the library's function, to compare it with their own.
            is_meant = self._is_own_function(value) if request.is_import else callable(value)
            if is_meant and value is not before.get(name):
                self._functions[name] = value
        reply.values, environment.figures.pending = list(environment.figures.pending), []
        return reply

    def _enter_cell(self, file: str) -> None:
        begin, is_first = self._request, not self._cell
        if file != self._cell and begin.is_notebook:
            self._cell = file
            if is_first and begin.names_ipykernel:
                import ipykernel  # noqa: F401
            self._shell.begin_cell(self._sources[file], begin.has_cell_events)
        if is_first and begin.calls_ipython:  # so that `from IPython import get_ipython` finds it
            self._cell, _ = file, self._shell.ipython

    def _is_own_function(self, value: object) -> bool:
        with suppress(Exception):  # their object may answer any question with an error
            home = sys.modules.get(getattr(value, "__module__", "")) if callable(value) else None
            return self._is_own(str(getattr(home, "__file__", "")))
        return False

    def _finish(self, request: Finish) -> Reply:
        environment.figures.wanted = False
        namespace, functions = vars(self._module), self._functions
        lost = [name for name in functions if namespace.get(name) is not functions[name]]
        shadowing = (name for name in namespace.keys() & vars(builtins) if name[:2] != "__")
        lost += [name for name in shadowing if not callable(namespace[name])]
        for name in request.restored:
            namespace.pop(name, None)
            namespace.update({name: functions[name]} if name in functions else {})
        return Reply(bound=sorted(lost)[:1000], replaces_a_library=bool(self._loader.replaced))

    def _helper_namespaces(self) -> list[dict[str, Any]]:
        # To look at the parent's thousands of modules would copy the memory of each.
        names = takewhile(lambda name: name != self._last_library, reversed(sys.modules))
        namespaces = [getattr(sys.modules[name], "__dict__", {}) for name in list(names)]
        return [names for names in namespaces if self._is_own(str(names.get("__file__")))]
