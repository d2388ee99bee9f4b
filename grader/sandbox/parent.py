"""The warm parent: a fresh interpreter that imports libraries and forks, and nothing more."""

import contextlib
import gc
import importlib
import os
import socket
import sys
import warnings
from typing import NoReturn

import msgspec

from grader.sandbox.child import environment
from grader.sandbox.child.forbidden.watch import ForbiddenWatch
from grader.sandbox.child.main import Child
from grader.sandbox.confine.guards import Confinement
from grader.sandbox.control import cleanup, priority
from grader.sandbox.protocol.orders import (
    IMPORTED_ON_FIRST_USE,
    PRELOADABLE,
    ParentSettings,
    Preload,
    Reap,
    Spawn,
)


class Parent:
    def __init__(self, setup: ParentSettings) -> None:
        self.setup = setup
        environment.adjust_libraries()
        self.watch = ForbiddenWatch(setup.forbidden, setup.forbidden_calls)
        self._lasting = contextlib.ExitStack()
        self._lasting.enter_context(self.watch.installed())
        self.confinement = Confinement(setup)
        self.children: set[int] = set()

    def preload(self, modules: list[str]) -> None:
        for name in modules:
            is_allowed = name in PRELOADABLE or name.partition(".")[0] in self.setup.required
            for module in (name, *IMPORTED_ON_FIRST_USE.get(name, ())) if is_allowed else ():
                # The student meets the same failure at their own import, where it is reported.
                with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
                    importlib.import_module(module)
        gc.freeze()  # a collection in a child would otherwise copy every page of the libraries

    def become_child(self, order: Spawn, incoming: int, outgoing: int) -> NoReturn:
        try:
            silence = os.open(os.devnull, os.O_RDWR)
            applied = self.confinement.apply(order, keep={incoming, outgoing, silence})
            for stream in (0, 1, 2):
                os.dup2(silence, stream)
            os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), os.getcwd()))
            if tempfile := sys.modules.get("tempfile"):
                vars(tempfile)["tempdir"] = None
            sys.dont_write_bytecode = True
            gc.enable()
            Child(incoming, outgoing, self.watch, order.result_mb * 2**20).serve(applied)
        except BaseException as error:
            os.write(2, f"{type(error).__name__}: {error}\n".encode())
        finally:
            os._exit(1)

    def fork_on_request(self, control: socket.socket) -> None:
        """Until the judge closes the socket, as it does however it ends."""
        decoder: msgspec.json.Decoder[Spawn | Preload | Reap]
        decoder = msgspec.json.Decoder(Spawn | Preload | Reap)
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, 1 << 16, 1)
            if not message:
                return
            match decoder.decode(message):
                case Preload(modules):
                    self.preload(modules)
                case Spawn() as order:
                    priority.pass_on_to_session()
                    self.confinement.prepare(order)
                    pid = os.fork()
                    if not pid:
                        control.close()
                        os.setpgid(0, 0)
                        self.become_child(order, descriptors[0], descriptors[0])
                    os.close(descriptors[0])
                    self.children.add(pid)
                    control.send(b"%d" % pid)
                case Reap(pid):
                    control.send(b"%d" % self.reap(pid))

    def reap(self, pid: int) -> int:
        if pid not in self.children:  # the child of an earlier parent, with which it died
            return 0
        self.children.remove(pid)
        cleanup.kill(pid)
        status = os.waitpid(pid, 0)[1]
        self.confinement.clear_out(pid)
        return os.waitstatus_to_exitcode(status)


def main(setup_json: str, spawn_json: str = "", preload_json: str = "") -> NoReturn:
    """With an order, become that one child on the standard streams; else fork on request."""
    gc.disable()  # nothing that is imported here becomes garbage
    setup = msgspec.json.decode(setup_json, type=ParentSettings)
    try:
        parent = Parent(setup)
    except FileNotFoundError:
        if os.path.isdir(setup.scratch_root):
            raise
        os._exit(0)  # the judge had nothing to run, and has already cleared up
    if spawn_json:
        incoming, outgoing = os.dup(0), os.dup(1)
        os.dup2(2, 1)  # a library may print as it is imported
        parent.preload(msgspec.json.decode(preload_json, type=Preload).modules)
        order = msgspec.json.decode(spawn_json, type=Spawn)
        parent.confinement.prepare(order)
        parent.become_child(order, incoming, outgoing)
    parent.preload(["numpy"])
    try:
        with contextlib.suppress(ConnectionError):
            parent.fork_on_request(socket.socket(fileno=os.dup(0)))
    finally:
        for pid in list(parent.children):
            parent.reap(pid)
        cleanup.remove(parent.setup.scratch_root)
    os._exit(0)
