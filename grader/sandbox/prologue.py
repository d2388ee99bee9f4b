"""Makes compiled Python code report each entry to its functions.

Tracing would do the same, but slows all code, honest loops too, by two to ten times. This costs
only those who call the library. The formats are described in CPython's InternalDocs folder.
"""

from collections.abc import Callable
from inspect import CO_OPTIMIZED
from opcode import opmap
from types import CodeType

_RESUME, _CACHE = opmap["RESUME"], opmap["CACHE"]
_NEGATE_AND_DROP = bytes([opmap["UNARY_NEGATIVE"], 0, opmap["POP_TOP"], 0])
_NO_LOCATION = 0xF8  # the head of a line table entry; its low bits are a length, less one
_ENTRY, _MORE, _DIGIT = 0x80, 0x40, 0x3F  # the bits of a byte of the exception table


def bell(ring: Callable[[object], None]) -> object:
    """Negating it calls `ring`. Unlike a call, negation is the same bytecode in every version."""
    return type("Bell", (), {"__neg__": ring})()


def with_prologue(code: CodeType, bell: object) -> CodeType:
    """This code, in which every function, however deeply nested, starts with `-bell`."""
    constants = [with_prologue(c, bell) if type(c) is CodeType else c for c in code.co_consts]
    if not code.co_flags & CO_OPTIMIZED:  # a module or the body of a class
        return code.replace(co_consts=tuple(constants))
    *high, low = len(constants).to_bytes(len(constants).bit_length() // 8 + 1)
    load = [byte for part in high for byte in (opmap["EXTENDED_ARG"], part)]
    prologue = bytes([*load, opmap["LOAD_CONST"], low]) + _NEGATE_AND_DROP
    body, added = code.co_code, len(prologue) // 2
    start = 2 * body[::2].index(_RESUME) + 2
    while body[start] == _CACHE:
        start += 2
    # Jumps are relative, so only the two tables have to move.
    return code.replace(
        co_code=body[:start] + prologue + body[start:],
        co_consts=(*constants, bell),
        co_stacksize=code.co_stacksize + 1,
        co_linetable=bytes([_NO_LOCATION + added - 1]) + code.co_linetable,
        co_exceptiontable=_moved(code.co_exceptiontable, added),
    )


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
