"""Records and replays calls of the reference's helpers, for follow-through in a handout."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any

from grader.judge.answers.calls import CallCache, portable, twelve_digits
from grader.sandbox.protocol.values import NotData, Packer, TooLarge, Unpacker

MOST_BYTES = 1 << 20  # for one exercise


class RecordedHelpers:
    """Stores each call's result, and the final states of any random generators passed to it."""

    def __init__(self, calls: dict[str, Any]) -> None:
        self._cache = CallCache(calls, MOST_BYTES)
        self.missed = False  # whether a call had no entry

    def player(self, name: str) -> Callable[..., Any] | None:
        """A function that replays this helper, or None if no call of it was recorded."""

        def play(*args: Any, **kwargs: Any) -> Any:
            key, generators = _identify(name, args, kwargs)
            if key not in self._cache.entries:
                self.missed = True
                raise LookupError(f"this call of {name} is not recorded")
            result, states = Unpacker().unpack(self._cache.entries[key])
            for generator, state in zip(generators, states, strict=True):
                generator.bit_generator.state = state
            return result

        return play if any(key.startswith(f"{name}/") for key in self._cache.entries) else None

    def recorder(self, name: str, helper: Callable[..., Any]) -> Callable[..., Any]:
        signature = inspect.signature(helper)

        def record(*args: Any, **kwargs: Any) -> Any:
            calls = [_identify(name, *call) for call in _equivalent_calls(signature, args, kwargs)]
            result = helper(*args, **kwargs)
            result = list(result) if isinstance(result, Iterator) else result
            for key, generators in calls:
                self._keep(key, [result, [g.bit_generator.state for g in generators]])
            return result

        return record

    def _keep(self, key: str, entry: list[Any]) -> None:
        """Stores the entry unless the key has one. They can differ only by a broken tie."""
        packer = Packer()
        with suppress(NotData, TooLarge):
            tree = packer.pack(entry)
            if key and not packer.generators:
                self._cache.keep(key, tree)


def _identify(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[str, list[Any]]:
    """Returns the call's key and random generators. The key is "" unless all of it is data."""
    packer = Packer()
    call = [args, sorted(kwargs.items())]
    try:
        packer.pack(call)
    except (NotData, TooLarge):
        return "", []
    # The student chose these arguments, so only a very near match may stand for them.
    return f"{name}/{CallCache.key(repr(portable(call, twelve_digits)))}", packer.generators


def _equivalent_calls(
    signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Iterator[tuple[tuple[Any, ...], dict[str, Any]]]:
    """Yields the call with all its default arguments, then with trailing ones left off."""
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    args, defaults = bound.args, [p.default for p in signature.parameters.values()]
    yield args, bound.kwargs
    required = len(list(takewhile(lambda default: default is signature.empty, defaults)))
    while required < len(args) <= len(defaults) and repr(args[-1]) == repr(defaults[len(args) - 1]):
        args = args[:-1]
        yield args, bound.kwargs
