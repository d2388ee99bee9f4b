"""The `reference` fixture of a handout, which replays what was recorded at release."""

import copy
import functools
from collections.abc import Callable, Iterator
from typing import Any

from grader.checks.inside import Inside
from grader.errors import NotRecorded
from grader.judge.answers.calls import CallCache, portable, seven_digits
from grader.judge.running.copies import Copies
from grader.sandbox.protocol.endpoint import builtin_exception, nearest_builtin
from grader.sandbox.protocol.messages import Raised
from grader.sandbox.protocol.operations import OPERATIONS, special_methods
from grader.sandbox.protocol.values import NotData, Packer, Unpacker, is_data

_OBJECT = "object"  # the tag of a result that is not data, before its special methods
_RAISED = "raised"
_ABSENT = object()


class _History:
    """What has been done with one object, which its methods and parts share."""

    def __init__(self, key: str) -> None:
        self.key = key  # of the latest step
        self.copies = Copies()


class RecordedReference:
    """Records the results of `live` in the cache or, without `live`, replays them.

    A function's result is keyed by its name and arguments. An object's is keyed by every step so
    far.
    """

    _cache: CallCache
    _live: Any
    _history: _History | None
    __name__: str

    def __init__(
        self, cache: CallCache, live: Any = _ABSENT, name: str = "", history: _History | None = None
    ) -> None:
        vars(self).update(_cache=cache, _live=live, _history=history, __name__=name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = self._step([name], name, lambda: getattr(self._live, name), is_call=False)
        if self._history and not isinstance(value, RecordedReference):
            self._history.copies.watch(self, name, value)
        return value

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call("", self.__name__, self._live, args, kwargs)

    def __inside__(self, function: Inside, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        def run(*args: Any, **kwargs: Any) -> Any:
            return function(self._live, *args, **kwargs)

        return self._call(function.key, function.__name__, run, args, kwargs)

    def _operate(self, operation: str, *args: Any) -> Any:
        def run(*args: Any) -> Any:
            # As across the pipe, the object must not share data with the check.
            own = copy.deepcopy(args, {id(a): a for a in args if not is_data(a)})
            result = OPERATIONS[operation](self._live, *own)
            return list(result) if isinstance(result, Iterator) else result

        result = self._call(operation, self.__name__, run, args, {})
        if operation == "__setattr__" and self._history and is_data(args[1]):
            self._history.copies.watch(self, *args)
        return iter(result) if operation in ("__iter__", "__reversed__") else result

    def _call(self, prefix: str, name: str, run: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        others = [arg for arg in (*args, *kwargs.values()) if isinstance(arg, RecordedReference)]
        for other in others:
            other._send_changes()
        pasts = "".join(other._history.key for other in others if other._history)
        calls = [
            prefix + repr(portable([args, kwargs], seven_digits)) + pasts,
            prefix + repr(portable([args, kwargs], seven_digits, as_in_0_1=True)),
        ]

        def perform() -> Any:
            return run(*map(_live, args), **{key: _live(value) for key, value in kwargs.items()})

        result = self._step(calls, name, perform, is_call=True)
        for other in others:  # the call may have changed them
            if other._history:
                other._history.key = self._cache.key(f"{self.__name__}/{calls[0]}")
        return result

    def _send_changes(self) -> None:
        for owner, name, change in self._history.copies.changes() if self._history else ():
            owner._operate("__change__", name, *change)

    def _step(self, whats: list[str], name: str, perform: Callable[[], Any], is_call: bool) -> Any:
        """The first of `whats` is recorded. An older recording may hold another in its place."""
        self._send_changes()
        start = self._history.key if self._history else self.__name__
        keys = [self._cache.key(f"{start}/{what}") for what in whats]
        is_live = self._live is not _ABSENT
        key = keys[0] if is_live else next((k for k in keys if k in self._cache.entries), "")
        history = self._history or (_History(key) if is_call else None)
        if history:
            history.key = key
        value = _ABSENT
        if is_live:
            try:
                value = perform()
            except Exception as error:  # such as the IndexError that ends a loop
                self._cache.keep(key, [_RAISED, nearest_builtin(error)])
                raise
            self._record(key, name, value)
        elif not key:
            raise NotRecorded(
                f"recorded.bin has no output of the reference's {name} for these arguments. In a "
                "public check they must not depend on the student's results, nor on any chance "
                "but the `random` fixture's. If a check was "
                "edited, restore it or release the handout again."
            )
        entry = self._cache.entries[key]
        if type(entry) is list and entry[0] == _OBJECT:
            return _class_with(frozenset(entry[1:]))(self._cache, value, name, history)
        if type(entry) is list and entry[0] == _RAISED:
            raise builtin_exception(Raised("", entry[1], "", None, []))
        return Unpacker().unpack(entry)

    def _record(self, key: str, name: str, value: Any) -> None:
        try:
            tree = Packer().pack(value)
        except NotData:
            tree = [_OBJECT, *special_methods(type(value))]
        if not self._cache.keep(key, tree):
            raise NotRecorded(
                f"The reference's {name} gave two results for arguments that agree to seven "
                "digits, so a handout cannot tell them apart. Move one call to a hidden check."
            )


def _live(value: Any) -> Any:
    return value._live if isinstance(value, RecordedReference) else value


@functools.cache
def _class_with(specials: frozenset[str]) -> type[RecordedReference]:
    methods: dict[str, Any] = {
        name: functools.partialmethod(RecordedReference._operate, name)
        for name in specials | {"__setattr__", "__delattr__"}
    }
    return type("RecordedObject", (RecordedReference,), {"__hash__": object.__hash__} | methods)
