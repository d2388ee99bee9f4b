"""The `reference` fixture where the solutions are present."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import msgspec

from grader.sandbox.wire import NotData, Packer, Unpacker

MOST_REMEMBERED_BYTES = 32 << 20


class Reference:
    """Remembers what its functions return, so that a class costs no more calls than one student."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._memory: dict[bytes, Any] = {}
        self._size = 0

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self._names:
            raise AttributeError(f"neither reference.py nor oracle.py defines {name!r}")
        value = self._names[name]
        if inspect.isfunction(value):
            value = self._remembering(name, value)
            setattr(self, name, value)
        return value

    def _remembering(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def remembering(*args: Any, **kwargs: Any) -> Any:
            packer = Packer()
            try:
                key = msgspec.msgpack.encode([name, packer.pack(args), packer.pack(kwargs or None)])
            except NotData:
                return function(*args, **kwargs)
            if packer.generators:
                return function(*args, **kwargs)
            if key not in self._memory:
                value = function(*args, **kwargs)
                try:
                    tree = packer.pack(value)
                except NotData:
                    return value
                self._size += len(key) + len(msgspec.msgpack.encode(tree))
                if self._size > MOST_REMEMBERED_BYTES:
                    self._memory, self._size = {}, 0
                self._memory[key] = tree
            return Unpacker().unpack(self._memory[key])

        return remembering
