"""The student's process: confines itself, runs their top-level code, then answers the judge."""

import _thread
import linecache
import marshal
import os
import random
import sys
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from grader.sandbox.child import environment, loader
from grader.sandbox.child.forbidden.watch import ForbiddenWatch
from grader.sandbox.child.student_end import StudentEnd
from grader.sandbox.protocol.framing import receive, send
from grader.sandbox.protocol.messages import (
    Ask,
    Begin,
    Flood,
    Message,
    Reply,
    Request,
    Run,
    Serve,
    decode_from_judge,
)


class Child:
    def __init__(self, incoming: int, outgoing: int, watch: ForbiddenWatch, room: float) -> None:
        self._incoming = os.fdopen(incoming, "rb", closefd=False)
        self._outgoing = os.fdopen(outgoing, "wb", closefd=False)
        self._turn = _thread.RLock()
        self._scratch = os.getcwd()
        self._sources: dict[str, str] = {}
        self._tasks: list[str] = []
        self._defined: dict[str, Any] = {}
        self._module = ModuleType("__main__")
        self._end = StudentEnd(self._ask, self._module, self._is_own, watch)
        self._end.room = room
        self._loading = True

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
        assert not isinstance(request, Begin)
        if isinstance(request, Run):
            reply = self._run(request)
        else:
            if self._loading:
                self._finish_loading()
            if isinstance(request, Serve):
                reply = self._end.serve(request, self._helper_namespaces())
            else:
                reply = self._end.answer(request)
        reply.printed = environment.printed.take()
        reply.threads = _thread._count()
        return reply

    def _is_own(self, file: str) -> bool:
        return file in self._sources or file.startswith(self._scratch)

    def _begin(self, request: Begin) -> None:
        self._sources, self._tasks = request.sources, request.tasks
        self._module.__name__ = request.module
        self._module.__file__ = os.path.join(self._scratch, request.file)
        sys.modules["__main__"] = sys.modules[request.module] = self._module
        sys.argv = [request.file]
        sys.path.insert(0, self._scratch)
        loader.install(self._scratch)
        for name, source in request.sources.items():
            linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        environment.take_over_streams(request.is_notebook)
        environment.printed.on_flood = lambda: self._send(Flood())
        # Every child would otherwise inherit whatever state the parent happened to have.
        random.seed(0)
        np.random.seed(0)

    def _run(self, request: Run) -> Reply:
        reply = Reply()
        namespace = vars(self._module)
        environment.figures.wanted = request.draw
        try:
            code = marshal.loads(request.code)
            try:
                exec(code, namespace)
            finally:
                for name in (*code.co_names, *self._tasks):
                    if self._is_students(namespace.get(name)):
                        self._defined[name] = namespace[name]
            if request.ends_cell:
                environment.figures.show()
        except BaseException as error:
            reply.raised = self._end.describe(error)
        if loader.failures:
            reply.raised = reply.raised or self._end.describe(loader.failures[0])
            loader.failures.clear()
        reply.values, environment.figures.pending = list(environment.figures.pending), []
        return reply

    def _is_students(self, value: object) -> bool:
        return callable(value) and getattr(value, "__module__", None) == self._module.__name__

    def _finish_loading(self) -> None:
        """Undo `recall = recall(y, p)` and `from sklearn.metrics import recall` in a later demo."""
        self._loading = False
        environment.figures.wanted = False
        namespace = vars(self._module)
        for name, own in self._defined.items():
            value = namespace.get(name)
            library = str(getattr(value, "__module__", "")).partition(".")[0]
            if not callable(value) or library in self._end.watch.libraries:
                namespace[name] = own

    def _helper_namespaces(self) -> list[dict[str, Any]]:
        namespaces = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
        return [names for names in namespaces if self._is_own(str(names.get("__file__")))]
