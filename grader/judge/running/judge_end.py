"""The judge's end of the pipe."""

import ast
import functools
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from msgspec import Struct, field

from grader.checks.failure import UNSET
from grader.checks.inside import Inside
from grader.checks.student import Student
from grader.judge.running.copies import Copies
from grader.judge.running.objects import OperatorPlaces, class_with
from grader.judge.running.torch_apart import TorchApart
from grader.judge.running.usage import usage
from grader.sandbox.control.halts import Halt
from grader.sandbox.protocol.endpoint import Arguments, Endpoint, Handle, builtin_exception
from grader.sandbox.protocol.messages import Ask, Raised, Reply
from grader.sandbox.protocol.operations import LAZILY
from grader.sandbox.protocol.values import ENDLESS, TooLarge, is_data

MOST_LOOPED_OVER = 16  # times the size of one reply


class StudentError(Exception):
    """Student code raised. An instance is also of that exception's nearest built-in class."""

    raised: Raised


class Undefined(Exception):
    """The submission does not define a name that a check asked for."""

    def __init__(self, name: str) -> None:
        self.name = name


class Call(Struct):
    """One call that a check made, or one attribute that it read if `arguments` is None."""

    target: Handle
    name: str | None
    arguments: Arguments | None
    result: Any = field(default_factory=lambda: UNSET)
    changed: str = ""


class JudgeEnd(Endpoint):
    """Keeps a transcript, from which a failure's counterexample is written."""

    fatal = (Halt, KeyboardInterrupt)
    echoes = False

    def __init__(self, exchange: Callable[[Ask], Reply]) -> None:
        super().__init__(self._ask)
        self._exchange = exchange
        self._torch = TorchApart("solution")
        self._looped_over = 0  # bytes, in this check
        self.calls_made: list[Call] = []
        self.module = Handle(self, 0, "")
        self._functions: dict[str, Handle] = {}
        self.is_open = False  # whether a check is running
        self.operators = OperatorPlaces()
        self.halt: Halt | None = None
        self.copies = Copies()

    def open(self, operators: OperatorPlaces) -> None:
        self.is_open, self.operators, self.halt, self.copies = True, operators, None, Copies()
        self._looped_over = 0

    def handle(self, number: int, label: str, methods: list[Any]) -> Handle:
        specials = [m for m in methods if type(m) is str and m.startswith(("__", "torch."))]
        return class_with(frozenset(specials))(self, number, label, methods)

    def _ask(self, question: Ask) -> Reply:
        try:
            with self._torch.entered():
                reply = self._exchange(question)
        except Halt as halt:
            if halt.raised and halt.raised.text == ENDLESS:
                halt.args = (f"{halt.message} {ENDLESS}",)  # what the author reads
            raise
        if question.name in ("__next__", "__getitem__"):  # a loop takes as many as it is given
            self._looped_over += len(msgspec.msgpack.encode(reply.values))
            if self._looped_over > MOST_LOOPED_OVER * self.room:
                raise TooLarge(f"The items come to over {MOST_LOOPED_OVER} times `result_mb`.")
        return reply

    def evaluate(self, target: Handle, arguments: Arguments) -> Any:
        """One call, whose result suits what the check goes on to do with it."""
        use = usage(ast.Call)
        (value,) = self.call(target, [arguments], use.is_lazy(*arguments))
        if not self.copies.watch_result(target, target._method or "", arguments, value):
            use.refuse_lost_change(value)
        return value

    def operate(self, target: Handle, operation: str, *args: Any, lazily: bool = False) -> Any:
        try:
            (value,) = self.call(target._bound(operation), [(args, {})], lazily)
        except Halt as halt:
            self.halt = halt  # NumPy swallows whatever `len` raises
            raise
        if operation == "__getitem__":
            usage(ast.Subscript).refuse_lost_change(value)
        return value

    def leave_quietly(self, target: Handle) -> None:
        """Ends a `with` in which the check failed. The failure and its call stay the last."""
        self.send_calls(target._bound("__exit__"), [(("AssertionError", ""), {})])

    def inside(self, function: Inside, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self._send_changes()
        runner = self.module._bound("__inside__")
        call = Call(Handle(self, -1, function.__name__), None, ((Student(self), *args), kwargs))
        self.calls_made.append(call)
        runner = _lazy(runner) if usage(ast.Call).is_lazy(args, kwargs) else runner
        reply = self.send_calls(runner, [((function.code, *args), kwargs)])
        (call.result,) = self.results(reply, 1)
        return call.result

    def _send_changes(self) -> None:
        for owner, name, change in self.copies.changes():
            self.operate(owner, "__change__", name, *change)

    def lookup(self, name: str) -> Any:
        if name in self._functions:
            return self._functions[name]
        try:
            value = self.get(self.module, name)
        except AttributeError:
            raise Undefined(name) from None
        if isinstance(value, Handle):
            if value.__name__ == "ellipsis object":  # the stub's `...`, however it came to be bound
                raise Undefined(name)
            vars(value)["__name__"] = name
            self._functions[name] = value
            self.calls_made.pop()
        return value

    def changed_an_argument(self) -> bool:
        return any(call.changed for call in self.calls_made)

    def revoke(self) -> None:
        """A handle to a helper or a model of ours must not outlive the check that gave it."""
        if not self._numbers:
            return
        self.objects[:] = [None] * len(self.objects)
        self._numbers.clear()
        self._functions.clear()

    def call(self, target: Handle, calls: list[Arguments], lazily: bool = False) -> Iterator[Any]:
        self._send_changes()
        if calls:
            self.calls_made.append(Call(target, target._method, calls[0]))
        reply = self.send_calls(_lazy(target) if lazily else target, calls)
        return self._transcribed(target, calls, reply)

    def _transcribed(self, target: Handle, calls: list[Arguments], reply: Reply) -> Iterator[Any]:
        results = self.results(reply, len(calls))
        for index, arguments in enumerate(calls):
            if index:
                self.calls_made.append(Call(target, target._method, arguments))
            call = self.calls_made[-1]
            call.result = next(results)
            if reply.changed and reply.changed[0] == index:
                call.changed = reply.changed[1]
            yield call.result

    def get(self, target: Handle, name: str) -> Any:
        self._send_changes()
        call = Call(target, name, None)
        self.calls_made.append(call)
        use = usage(ast.Attribute)
        call.result = super().get(target, LAZILY * use.is_lazy() + name)
        if target is self.module:  # whose variables must stay the same for later checks
            use.refuse_lost_change(call.result)
        else:
            self.copies.watch(target, name, call.result)
        return call.result

    def duplicate(self, target: Handle) -> Any:
        self._send_changes()
        call = Call(target, "__deepcopy__", ((), {}))
        self.calls_made.append(call)
        call.result = super().duplicate(target)
        return call.result

    def exception(self, raised: Raised) -> BaseException:
        builtin: type = builtin_exception(raised)
        error = _catchable_as(builtin)(f"{raised.name}: {raised.text}")
        error.raised = raised
        return error

    def attribute(self, target: object, question: Ask) -> Any:
        """Public methods may be called and public data read. Anything more leads to our globals."""
        name = question.name or "_"
        if name.startswith("_") or isinstance(target, type) or not hasattr(target, name):
            raise AttributeError(f"{type(target).__name__!r} object has no attribute {name!r}")
        value = getattr(target, name)
        if question.action != "call" and not is_data(value):
            raise AttributeError(f"{name!r} is not data that can be read")
        return value


def _lazy(target: Handle) -> Handle:
    return target._bound(LAZILY + (target._method or ""))


@functools.cache
def _catchable_as(builtin: type[Exception]) -> type[StudentError]:
    """So that `pytest.raises(ValueError)` works across the pipe."""
    if builtin is Exception:
        return StudentError
    return type(builtin.__name__, (StudentError, builtin), {})
