"""Python as highlighted HTML. Lines are cached, since a class repeats many of them."""

from collections.abc import Iterator
from functools import cache, lru_cache
from html import escape
from typing import Any

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from grader.reports.plain import printable

# Beyond these, text is shown plain: pasted data is slow to lex and gains nothing from colour.
LONGEST_LINE, MOST_COLOURED = 400, 30_000  # characters
_CLASSES = (
    (Comment, "c"),
    (String, "s"),
    (Number, "n"),
    (Keyword, "k"),
    (Operator.Word, "k"),
    (Name.Function, "f"),
    (Name.Class, "f"),
    (Name.Decorator, "f"),
    (Name.Builtin, "b"),
)


def highlighted_lines(source: str, room: int = MOST_COLOURED) -> list[str]:
    """Escaped HTML for each line of the source. No tag spans two lines."""
    found: list[str] = []
    for piece in _pieces(printable(source).split("\n")):
        text = "\n".join(piece)
        if len(text) > room or max(map(len, piece)) > LONGEST_LINE:
            found += escape(text, quote=False).split("\n")
        else:
            room -= len(text)
            found += _highlighted(text)
    return found


def _pieces(lines: list[str]) -> Iterator[list[str]]:
    """Lines that can be lexed alone: only a triple-quoted string ties several together."""
    start, quote = 0, ""
    for end, line in enumerate(lines, 1):
        if quote:
            quote = "" if line.count(quote) % 2 else quote
        elif not line.lstrip().startswith("#"):
            quote = next((q for q in ('"""', "'''") if line.count(q) % 2), "")
        if not quote or end == len(lines):
            yield lines[start:end]
            start = end


@lru_cache(maxsize=8192)
def _highlighted(piece: str) -> list[str]:
    runs: list[list[str]] = [["", ""]]
    for _, token, text in PythonLexer().get_tokens_unprocessed(piece):
        if _class_of(token) == runs[-1][0]:
            runs[-1][1] += text
        else:
            runs.append([_class_of(token), text])
    parts = []
    for name, text in runs:
        opening, closing = (f'<span class="{name}">', "</span>") if name else ("", "")
        body = escape(text, quote=False).replace("\n", f"{closing}\n{opening}")
        parts.append(f"{opening}{body}{closing}")
    return "".join(parts).split("\n")


@cache
def _class_of(token: Any) -> str:
    return next((name for kind, name in _CLASSES if token in kind), "")
