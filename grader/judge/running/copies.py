"""Notices when a check changes its copy of an object's data, as in `model.params["W"] = W`."""

from collections import deque
from collections.abc import Iterator
from datetime import date, time, timedelta
from numbers import Number
from typing import Any

import msgspec
import numpy as np

from grader.sandbox.protocol.endpoint import Handle
from grader.sandbox.protocol.values import Packer

MOST_WATCHED = 50  # the latest copies, since each is looked through before every later call
_FIXED = (Number, str, bytes, type(None), frozenset, date, time, timedelta, Handle)
_State = tuple[Any, Any]  # a value, and its items' states or its contents
Change = tuple[list[Any], str, Any]  # the keys that lead to it, what was done, and the new value


class Copies:
    def __init__(self) -> None:
        self._watched: deque[list[Any]] = deque(maxlen=MOST_WATCHED)

    def watch(self, owner: Any, name: str, value: Any) -> None:
        if not isinstance(value, _FIXED):
            self._watched.append([owner, name, _state(value)])

    def changes(self) -> list[tuple[Any, str, Change]]:
        """Each with its owner and attribute, since this was last asked."""
        found = []
        for entry in self._watched:
            owner, name, before = entry
            entry[2] = _state(before[0])
            found += [(owner, name, change) for change in _differences(before, entry[2], [])]
        return found


def _state(value: Any) -> _State:
    if isinstance(value, _FIXED):
        return value, None
    if isinstance(value, dict):
        return value, {key: _state(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return value, [_state(item) for item in value]
    if type(value) is np.ndarray and value.ndim and value.dtype.kind in "biuf":
        return value, value.copy()
    return value, msgspec.msgpack.encode(Packer(id).pack(value))


def _differences(before: _State, after: _State, keys: list[Any]) -> Iterator[Change]:
    (old, was), (new, now) = before, after
    if old is not new:
        yield keys, "set", new
    elif isinstance(now, dict):
        yield from (([*keys, key], "delete", None) for key in was if key not in now)
        for key, state in now.items():
            yield from _differences(was.get(key, (was, None)), state, [*keys, key])
    elif isinstance(now, list) and len(now) == len(was):
        for index, state in enumerate(now):
            yield from _differences(was[index], state, [*keys, index])
    elif isinstance(now, np.ndarray):
        if now.shape != was.shape:
            yield keys, "fill", new
        elif (changed := (now != was) & ((now == now) | (was == was))).any():
            # Only these entries, since the student's code may have changed the others meanwhile.
            places = changed.nonzero()
            entry = tuple(int(p[0]) for p in places) if len(places[0]) == 1 else places
            yield [*keys, entry], "set", now[entry]
    elif isinstance(now, list) or now != was:
        yield keys, "fill", new
