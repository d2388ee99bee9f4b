"""Follow-through in a handout: a helper's right results for the calls that right answers make."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from grader.judge.answers.calls import CallCache, portable, twelve_digits
from grader.sandbox.protocol.values import NotData, Packer, TooLarge, Unpacker

MOST_BYTES = 1 << 20  # for one exercise


class RecordedHelpers:
    """Each entry is a result, followed by the states in which the call left its generators."""

    def __init__(self, calls: dict[str, Any]) -> None:
        self._cache = CallCache(calls, MOST_BYTES)
        self.missed = False  # whether a call had no entry

    def player(self, name: str) -> Callable[..., Any] | None:
        """None for a task of which no call could be recorded, such as a class or a variable."""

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
        def record(*args: Any, **kwargs: Any) -> Any:
            spellings = [_identify(name, *call) for call in _spellings(helper, args, kwargs)]
            result = helper(*args, **kwargs)
            result = list(result) if isinstance(result, Iterator) else result
            for key, generators in spellings:
                self._keep(key, [result, [g.bit_generator.state for g in generators]])
            return result

        return record

    def _keep(self, key: str, entry: list[Any]) -> None:
        """The first result stands: rounding may break a tie another way, but both are right."""
        packer = Packer()
        with suppress(NotData, TooLarge):
            tree = packer.pack(entry)
            if key and not packer.generators:
                self._cache.keep(key, tree)


def _identify(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[str, list[Any]]:
    """The call's key and generators. A call with a function or a model in it has no key."""
    packer = Packer()
    call = [args, sorted(kwargs.items())]
    try:
        packer.pack(call)
    except (NotData, TooLarge):
        return "", []
    # The student chose these arguments, so only a very near match may stand for them.
    return f"{name}/{CallCache.key(repr(portable(call, twelve_digits)))}", packer.generators


def _spellings(
    helper: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Iterator[tuple[tuple[Any, ...], dict[str, Any]]]:
    """The same call with its default arguments spelled out, and with them left off."""
    signature = inspect.signature(helper)
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    args, defaults = bound.args, [p.default for p in signature.parameters.values()]
    yield args, bound.kwargs
    while 0 < len(args) <= len(defaults) and repr(args[-1]) == repr(defaults[len(args) - 1]):
        args = args[:-1]
        yield args, bound.kwargs
