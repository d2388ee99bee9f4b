"""The code that both ends of the pipe share: handles, remote calls and their replies."""

import builtins
import copy
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from grader.sandbox.protocol import autograd, generators, tensors
from grader.sandbox.protocol.messages import Ask, Raised, Reply
from grader.sandbox.protocol.operations import special_methods
from grader.sandbox.protocol.values import Packer, Tree, Unpacker, WireError, snapshot

Arguments = tuple[Sequence[Any], dict[str, Any]]


def arguments_of(case: Any) -> tuple[Any, ...]:
    """Returns a case's arguments. A tuple is all of them; anything else is the only one."""
    return case if isinstance(case, tuple) else (case,)


class Handle:
    """A proxy for an object in the other process: call it, copy it or read public attributes."""

    _endpoint: "Endpoint"
    _number: int
    _methods: Sequence[str]
    _method: str | None = None
    __name__: str

    def __init__(
        self, endpoint: "Endpoint", number: int, label: str, methods: Sequence[str] = ()
    ) -> None:
        vars(self).update(_endpoint=endpoint, _number=number, _methods=methods, __name__=label)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        (value,) = self._endpoint.call(self, [(args, kwargs)])
        return value

    def each(self, cases: Iterable[Any]) -> Iterator[Any]:
        """Calls this once for each case, all in one message, and yields the results."""
        return self._endpoint.call(self, [(arguments_of(case), {}) for case in cases])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._methods:
            return self._endpoint.get(self, name)
        return self._bound(name)

    def _bound(self, name: str) -> "Handle":
        method = Handle(self._endpoint, self._number, self.__name__)
        method._method = name
        return method

    def __deepcopy__(self, memo: object = None) -> Any:
        return self._endpoint.duplicate(self)

    __copy__ = __deepcopy__

    def __repr__(self) -> str:
        return f"<{self.__name__}>"

    __label__ = __repr__  # for feedback, which must not run the other side's code


@functools.cache
def _methods(kind: type) -> list[str]:
    names = () if issubclass(kind, type) else (n for n in dir(kind) if not n.startswith("_"))
    public = (name for name in names if callable(getattr(kind, name, None)))
    special = (name for name in special_methods(kind) if name.startswith("_"))
    return [*tensors.base_of(kind), *special, *public][:200]


def nearest_builtin(error: BaseException) -> str:
    return next(base for base in type(error).__mro__ if base.__module__ == "builtins").__name__


def builtin_exception(raised: Raised) -> type[Exception]:
    """The built-in class under which an exception from the other side can be caught."""
    kind = getattr(builtins, raised.builtin, None)
    usable = isinstance(kind, type) and issubclass(kind, Exception)
    # These take other arguments, or would end the generator that hands the results over.
    awkward = (UnicodeError, ExceptionGroup, StopIteration, StopAsyncIteration, SyntaxError)
    return kind if usable and not issubclass(kind, awkward) else RuntimeError  # type: ignore


class Endpoint:
    """One end of the pipe. `exchange` sends a request, and serves the other end as it waits."""

    room: float = float("inf")  # bytes that one answer may hold
    fatal: tuple[type[BaseException], ...] = ()  # not passed back as the call's own exception

    def __init__(self, exchange: Callable[[Ask], Reply]) -> None:
        self.exchange = exchange
        self.objects: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._handles: dict[int, Handle] = {}

    def refer(self, value: object) -> Tree:
        if isinstance(value, Handle) and value._endpoint is self and value._method is None:
            return ["yours", value._number]
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self.objects)
            self.objects.append(value)
        name = getattr(value, "__name__", None) if callable(value) else None
        label = name if isinstance(name, str) else f"{type(value).__name__} object"
        kind: type = type(value)
        return ["mine", self._numbers[id(value)], label[:80], _methods(kind)]

    def kept(self, value: Any) -> Any:
        """If it is an iterator, it is from now on sent as a handle, and not drained into a list."""
        if isinstance(value, Iterator):
            self.refer(value)
        return value

    def resolve(self, tree: list[Any]) -> object:
        match tree:
            case ["yours", int(number)] if number >= 0:
                return self.objects[number]
            case ["mine", int(number), str(label), list(methods)]:
                if number not in self._handles:
                    self._handles[number] = self.handle(number, label[:80], methods[:200])
                return self._handles[number]
        raise WireError("not a valid handle")

    def handle(self, number: int, label: str, methods: list[Any]) -> Handle:
        return Handle(self, number, label, methods)

    def call(self, target: Handle, calls: list[Arguments]) -> Iterator[Any]:
        return self.results(self.send_calls(target, calls), len(calls))

    def send_calls(self, target: Handle, calls: list[Arguments]) -> Reply:
        packer = Packer(self.refer)
        packed = [
            ([*map(packer.pack, args)], kwargs and {k: packer.pack(v) for k, v in kwargs.items()})
            for args, kwargs in calls
        ]
        states = [*map(generators.state_of, packer.generators)]
        question = Ask("call", target._number, target._method, packed, states)
        reply = self.exchange(question)
        for generator, state in zip(packer.generators, reply.advanced, strict=False):
            generators.advance(generator, state)
        return reply

    def get(self, target: Handle, name: str) -> Any:
        (value,) = self.results(self.exchange(Ask("get", target._number, name)), 1)
        return value

    def duplicate(self, target: Handle) -> Any:
        (value,) = self.results(self.exchange(Ask("copy", target._number)), 1)
        return value

    def results(self, reply: Reply, count: int) -> Iterator[Any]:
        unpacker = Unpacker(self.resolve, [*map(generators.rebuild, reply.generators)])
        for tree in reply.values[:count]:
            yield autograd.guarded(unpacker.unpack(tree))
        if reply.raised:
            raise self.exception(reply.raised)
        if len(reply.values) != count:
            raise WireError("the wrong number of results")

    def exception(self, raised: Raised) -> BaseException:
        return builtin_exception(raised)(raised.text)

    def answer(self, question: Ask) -> Reply:
        given = [*map(generators.rebuild, question.generators)]
        unpack = Unpacker(self.resolve, given).unpack
        calls = [
            ([*map(unpack, args)], kwargs and {k: unpack(v) for k, v in kwargs.items()})
            for args, kwargs in question.calls
        ]
        if not 0 <= question.target < len(self.objects):
            raise WireError("not a valid handle")
        packer = Packer(self.refer, self.room)
        packer.staying = self._numbers
        reply = Reply([])
        try:
            target = self.objects[question.target]
            if question.name is not None:
                target = self.attribute(target, question)
            if question.action == "call":
                self._make_calls(target, calls, packer, reply)
            elif question.action == "copy":
                reply.values.append(packer.pack(self.kept(copy.deepcopy(target))))
            else:
                reply.values.append(packer.pack(target))
        except self.fatal:
            raise
        except BaseException as error:
            reply.raised = self.describe(error)
        reply.generators = [*map(generators.state_of, packer.generators)]
        reply.advanced = [*map(generators.state_of, given)]
        return reply

    def _make_calls(
        self, function: Any, calls: Sequence[Arguments], packer: Packer, reply: Reply
    ) -> None:
        for args, kwargs in calls:
            given = [*args, *kwargs.values()]
            before = [*map(snapshot, given)]
            reply.values.append(packer.pack(self.invoke(function, args, kwargs)))
            after = [*map(snapshot, given)]
            if after != before and not reply.changed:
                names = [*(f"argument {n}" for n in range(1, len(args) + 1)), *kwargs]
                index = next(i for i in range(len(given)) if after[i : i + 1] != before[i : i + 1])
                reply.changed = (len(reply.values) - 1, names[index])

    def invoke(self, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        return function(*args, **kwargs)

    def attribute(self, target: object, question: Ask) -> Any:
        return getattr(target, question.name or "")

    def describe(self, error: BaseException) -> Raised:
        try:
            text = str(error)[:2000].encode(errors="replace").decode()
        except BaseException:
            text = ""
        number = error.errno if isinstance(error, OSError) else None
        errno = number if type(number) is int and 0 < number < 1000 else None
        return Raised(type(error).__name__[:80], nearest_builtin(error)[:80], text, errno, [])
