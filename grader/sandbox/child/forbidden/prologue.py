"""Python 3.11 lacks `sys.monitoring`, so there a forbidden function reports its own start.

Tracing would do the same, but slows honest code by two to ten times. This edits 3.11's bytecode,
which no longer changes, and is never used on a later version.
"""

import gc
from collections.abc import Callable
from inspect import CO_OPTIMIZED
from opcode import opmap
from types import CodeType, FunctionType

_NO_LOCATION = 0xF8  # the head of a line table entry; its low bits are a length, less one
_ENTRY, _MORE, _DIGIT = 0x80, 0x40, 0x3F  # the bits of a byte of the exception table


def replace_code(change: Callable[[CodeType], CodeType]) -> None:
    """Swaps the code of every existing function for its watched version."""
    for found in gc.get_objects():
        if type(found) is FunctionType and (code := change(found.__code__)) is not found.__code__:
            found.__code__ = code


class Prologues:
    def __init__(self, on_start: Callable[[object], None]) -> None:
        self._reporter = type("Reporter", (), {"__neg__": on_start})()  # `-x` is one instruction
        self._originals: dict[int, tuple[CodeType, CodeType]] = {}

    def removed(self, code: CodeType) -> CodeType:
        return self._originals.get(id(code), (code,))[0]

    def added(self, code: CodeType) -> CodeType:
        """This code, in which every function, however deeply nested, starts with `-reporter`."""
        constants = [self.added(c) if type(c) is CodeType else c for c in code.co_consts]
        if not code.co_flags & CO_OPTIMIZED:  # a module or the body of a class
            return code.replace(co_consts=tuple(constants))
        *high, low = len(constants).to_bytes(len(constants).bit_length() // 8 + 1)
        steps = [*(("EXTENDED_ARG", part) for part in high), ("LOAD_CONST", low)]
        steps += [("UNARY_NEGATIVE", 0), ("POP_TOP", 0)]
        prologue = bytes(byte for name, argument in steps for byte in (opmap[name], argument))
        start = 2 * code.co_code[::2].index(opmap["RESUME"]) + 2
        # Jumps are relative, so only the two tables have to move.
        changed = code.replace(
            co_code=code.co_code[:start] + prologue + code.co_code[start:],
            co_consts=(*constants, self._reporter),
            co_stacksize=code.co_stacksize + 1,
            co_linetable=bytes([_NO_LOCATION + len(steps) - 1]) + code.co_linetable,
            co_exceptiontable=_moved(code.co_exceptiontable, len(steps)),
        )
        self._originals[id(changed)] = code, changed
        return changed


def _moved(table: bytes, distance: int) -> bytes:
    """Each entry is four numbers in base 64: start, length, handler and depth."""
    moved = bytearray()
    number = field = 0
    for byte in table:
        number = number << 6 | byte & _DIGIT
        if not byte & _MORE:
            number += distance if field in (0, 2) else 0
            shifts = range(max(number.bit_length() - 1, 0) // 6 * 6, -1, -6)
            digits = [number >> shift & _DIGIT | (_MORE if shift else 0) for shift in shifts]
            digits[0] |= 0 if field else _ENTRY
            moved += bytes(digits)
            number, field = 0, (field + 1) % 4
    return bytes(moved)
