"""The ways in which student code can end a check early, and what the student is told."""

import errno
import signal

from grader.course import Rules
from grader.result import CheckStatus
from grader.sandbox.protocol.messages import Raised


class Halt(BaseException):
    """The process cannot go on. `message` is our own text; `detail` may be the student's."""

    def __init__(self, status: CheckStatus, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.detail = detail
        self.raised: Raised | None = None


def over_limit(status: CheckStatus, what: str, rules: Rules, setting: str) -> Halt:
    cause = what.format(f"{getattr(rules, setting):g}")
    return Halt(status, f"{cause} Staff can raise `{setting}` under `[rules]` in exercise.toml.")


def out_of_time(rules: Rules, setting: str) -> Halt:
    what = "Your code ran past the time limit of {} s. Look for a loop that never ends."
    return over_limit(CheckStatus.TIMEOUT, what, rules, setting)


def cut_short(rules: Rules) -> Halt:
    what = "Top-level code had used twice its limit of {} s, so this slow part was cut short."
    return over_limit(CheckStatus.TIMEOUT, what, rules, "load_seconds")


def endless_printing(rules: Rules, setting: str) -> Halt:
    what = "Your code kept printing until the time limit of {} s. Look for a loop that never ends."
    return over_limit(CheckStatus.TIMEOUT, what, rules, setting)


def out_of_memory(rules: Rules) -> Halt:
    what = "Your code went past the memory limit of {} MB."
    return over_limit(CheckStatus.OUT_OF_MEMORY, what, rules, "memory_mb")


def out_of_disk(rules: Rules) -> Halt:
    what = "Your code went past the disk limit of {} MB, or made thousands of files or folders."
    return over_limit(CheckStatus.ERROR, what, rules, "disk_mb")


def too_many_threads(rules: Rules) -> Halt:
    what = "Your code started more threads than fit the limit of {} and its memory."
    return over_limit(CheckStatus.ERROR, what, rules, "threads")


def result_too_large(rules: Rules) -> Halt:
    what = "The result is endless, or past the size limit of {} MB."
    return over_limit(CheckStatus.ERROR, what, rules, "result_mb")


def garbled() -> Halt:
    return Halt(CheckStatus.ERROR, "Your code wrote something invalid to the grader's pipe.")


def crashed(exit_code: int) -> Halt:
    names = {-number: number.name for number in signal.Signals}
    detail = f"Killed by {names[exit_code]}." if exit_code in names else f"Exit code {exit_code}."
    return Halt(CheckStatus.ERROR, "Your code ended or crashed its own process.", detail)


def forbidden(rules: Rules, function: str) -> Halt:
    is_function = any(function == name or "." in name for name in rules.forbidden)
    kind = "something" if is_function else "a library"
    message = (
        f"This task calls {kind} that it must not use ({' or '.join(rules.forbidden)}), so it "
        "earns nothing. Demos and comparisons elsewhere in the file are fine."
    )
    return Halt(CheckStatus.FORBIDDEN, message, f"It called {function}.")


def limit_behind(raised: Raised, rules: Rules) -> Halt | None:
    """Some exceptions mean that a limit was met, and leave the process unfit for more."""
    is_refused = raised.errno == errno.ENOMEM or raised.text.endswith("C error: out of memory")
    if raised.builtin == "MemoryError" or is_refused:
        halt = out_of_memory(rules)
    elif raised.name == "TooLarge":
        halt = result_too_large(rules)
    elif raised.errno == errno.EFBIG:
        halt = out_of_disk(rules)
    elif "can't start new thread" in raised.text:
        halt = too_many_threads(rules)
    else:
        return None
    halt.raised = raised
    return halt


def explain_exception(raised: Raised) -> str:
    """Our own words, with none of the student's, so that they also suit a hidden check."""
    if raised.builtin == "RecursionError":
        return (
            "Your code went past Python's recursion limit of 1000 nested calls. Look for a missing "
            "base case; `sys.setrecursionlimit` raises the limit."
        )
    if raised.builtin == "PermissionError":
        return (
            "Your code tried something that the sandbox does not allow: new processes, signals, "
            "the network, or files outside its own folder."
        )
    return "Your code raised an exception."
