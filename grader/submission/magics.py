"""The top-level magics that need no IPython shell. Every other one runs in a real shell."""

import ast
import re
from typing import NamedTuple

from grader.submission import syntax

# These set up a machine, a display or a session that the sandbox lacks, and define nothing.
IDLE = frozenset(
    """matplotlib pip conda mamba micromamba uv config tensorflow_version pdb debug ls pwd clear
    pinfo pinfo2 who whos html HTML javascript js markdown latex""".split()  # noqa: SIM905
)
_IDLE_COMMAND = re.compile(r"\s*(pip3?|conda|apt|apt-get|nvidia-smi|jupyter)\b[^;&|]*\Z")
_OPTIONS = re.compile(r"^(\s*-\w ?\d*\s+)*")


class Magic(NamedTuple):
    name: str  # "!" for a shell command
    line: str
    body: str | None = None

    @property
    def is_idle(self) -> bool:
        if self.name == "!":
            return bool(_IDLE_COMMAND.match(self.line))
        return self.name in IDLE or self.name.startswith("%")  # `%%time` in the middle of a file

    @property
    def only_measures(self) -> bool:
        """Whether it runs its code once, as that code would run without it."""
        is_plain = self.body is not None and not self.line.strip()
        return self.name == "time" or (self.name in ("capture", "prun") and is_plain)

    @property
    def discards(self) -> bool:
        """Whether it leaves the notebook without names that the student may have meant to keep."""
        return self.name == "reset" or (self.name == "timeit" and self.body is not None)


def magic_of(node: ast.stmt) -> Magic | None:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), args)):
            words = [a.value for a in args if isinstance(a, ast.Constant) and type(a.value) is str]
            if (method, len(words)) in (("run_line_magic", 2), ("run_cell_magic", 3)):
                return Magic(*words)
            if (method, len(words)) == ("system", 1):
                return Magic("!", words[0])
    return None


def simplified(nodes: list[ast.stmt], is_cell: bool) -> list[ast.stmt]:
    """Without idle magics, and with the code of `%time` and its like in their place."""
    kept = []
    for node in nodes:
        magic = magic_of(node)
        if magic and magic.only_measures:
            kept += code_in(magic, node, is_cell) or [node]
        elif not (magic and magic.is_idle):
            kept.append(node)
    return kept


def code_in(magic: Magic, at: ast.stmt, is_cell: bool) -> list[ast.stmt]:
    """The statements that a magic runs, on the lines where they stand. None if one is broken."""
    source = _OPTIONS.sub("", magic.line) if magic.body is None else magic.body
    nodes, faults = syntax.parse(source, is_cell=True)
    below = is_cell and magic.body is not None  # an export holds the whole cell on one line
    for part in (part for node in nodes for part in ast.walk(node)):
        if "lineno" in (place := vars(part)):
            place |= {end: at.lineno + place[end] * below for end in ("lineno", "end_lineno")}
            place |= {"col_offset": 0, "end_col_offset": 0}
    return [] if faults else simplified(nodes, is_cell)
