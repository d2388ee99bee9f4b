"""A student's cells as HTML that is safe in any page: Markdown, formulas, code and pictures.

Pages that show it include `cells.css`.
"""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import unescape

from markupsafe import Markup, escape
from msgspec.structs import replace

from grader.reports.highlight import highlighted_lines
from grader.reports.plain import printable
from grader.result import Cell, Output

MOST_RENDERED = 20_000  # characters of a cell, apart from its pictures; the rest is plain text
MOST_RENDERED_IN_ALL = 200_000
MOST_SHOWN = 200_000

_PASTED = re.compile(r"data:image/(?:png|jpe?g|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+")
_ATTACHED = re.compile(r"""(\]\(|src=["']?)attachment:""")
_HELD = "pasted:"  # stands for a pasted picture while its cell is rendered
_TEXT = (
    "a b blockquote br center code dd del div dl dt em h4 h5 h6 hr i img ins kbd li mark ol p "
    "pre s small span strong sub sup table caption tbody td tfoot th thead tr u ul wbr"
)
_MATH = (
    "math menclose mfrac mi mmultiscripts mn mo mover mprescripts mroot mrow ms mspace msqrt "
    "mstyle msub msubsup msup mtable mtd mtext mtr munder munderover mpadded"
)
_MATH_ATTRIBUTES = "accent columnalign display displaystyle fence form linethickness mathvariant "
_MATH_ATTRIBUTES += "movablelimits stretchy"
_ATTRIBUTES = {tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH.split()} | {
    "a": {"href"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
# What a browser would take for a tag, which in `a<b and c>d` it is not.
_TAG = re.compile(r"<(?:(/?)([a-zA-Z][^\s/<>]*+)([^<>]*+)>)?")
_BARE_WORD = re.compile(r"""(?<![^\s])[^\s=/]+(?![^\s])(?!\s*=)""")
_QUOTED = re.compile(r"""=\s*("[^"]*"|'[^']*'|\S+)""")
_KNOWN = {*_TEXT.split(), *_MATH.split(), "font", "h1", "h2", "h3", "mphantom"}


def render_cells(cells: Iterable[Cell]) -> Markup:
    return Markup("").join(map(render_cell, within_budget(cells)))


def within_budget(cells: Iterable[Cell]) -> Iterator[Cell]:
    """Markdown is slow to render, so past a limit for them all, cells become plain text."""
    room = MOST_RENDERED_IN_ALL
    for cell in cells:
        texts = [output.text for output in cell.outputs if output.kind == "markdown"]
        texts += [cell.source] if cell.kind == "markdown" else []
        room -= sum(min(len(text), MOST_RENDERED) for text in texts)
        if room < 0 and texts:
            outputs = [replace(o, kind="text") if o.kind == "markdown" else o for o in cell.outputs]
            cell = replace(cell, kind="code" if cell.kind == "code" else "raw", outputs=outputs)
        yield cell


def render_cell(cell: Cell) -> Markup:
    """The cell's text or code, and then its outputs and pictures."""
    if cell.kind == "markdown":
        body = render_markdown(cell.source)
        missing = not (cell.images or cell.outputs) and _ATTACHED.search(cell.source)
        body += Markup("<p><em>[An attached picture is missing.]</em></p>" if missing else "")
    elif cell.kind == "raw":
        body = render_text(cell.source)
    else:
        code = "\n".join(highlighted_lines(_within_bounds(cell.source).rstrip()))
        body = Markup(f"<pre>{code}</pre>" if code else "")
    return Markup('<div class="cell">{}{}</div>').format(body, render_outputs(cell))


def render_outputs(cell: Cell) -> Markup:
    images = (
        Markup('<img src="{}" alt="Figure {}">').format(data_uri(image.mime, image.data), number)
        for number, image in enumerate(cell.images, 1)
    )
    return Markup("").join([*map(_output, cell.outputs), *images])


def render_markdown(text: str) -> Markup:
    """Nothing in it runs, loads or has a style. A tag that is not allowed is shown as text."""
    # The handout's own text is in every notebook of a class.
    return _rendered(text) if len(text) <= MOST_RENDERED else _rendered.__wrapped__(text)


@lru_cache(maxsize=1024)
def _rendered(text: str) -> Markup:
    from grader.reports.markdown import to_html

    text, sources = _without_pasted(text)
    html = _TAG.sub(_tag_or_text, to_html(_as_dollars(text[:MOST_RENDERED]), macros=False))
    return _sanitised(html, sources) + render_text(text[MOST_RENDERED:])


@lru_cache(maxsize=64)  # a submission has two pages
def _output(output: Output) -> Markup:
    if output.kind == "html":  # a program wrote it, so a tag that is not allowed is no part of it
        html, sources = _without_pasted(output.text)
        body = _sanitised(_TAG.sub(_tag_in_output, html), sources)
        body = (
            body if body.strip() else render_text("[An output that needs a notebook is not shown.]")
        )
    else:
        body = (
            render_markdown(output.text) if output.kind == "markdown" else render_text(output.text)
        )
    return Markup('<div class="output is-{}">{}</div>').format(output.kind, body)


def render_text(text: str) -> Markup:
    text = _within_bounds(printable(text)).rstrip()
    return Markup("<pre>{}</pre>").format(text) if text else Markup()


def _without_pasted(text: str) -> tuple[str, dict[str, str]]:
    sources: dict[str, str] = {}

    def hold(found: re.Match[str]) -> str:
        sources[name := f"{_HELD}{len(sources)}"] = found[0]
        return name

    return printable(_PASTED.sub(hold, text)), sources


def _sanitised(html: str, sources: dict[str, str]) -> Markup:
    import nh3

    def allowed(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return sources.get(value)
        is_link = value.lower().startswith(("http://", "https://"))
        return value if attribute != "href" or is_link else None

    clean = nh3.clean(
        html,
        tags={*_TEXT.split(), *_MATH.split()},
        attributes=_ATTRIBUTES,
        allowed_classes={"div": {"math"}, "span": {"formula", "clause"}},
        attribute_filter=allowed,
        url_schemes={"http", "https", _HELD.rstrip(":")},
    )
    return Markup(clean)


def data_uri(mime: str, content: bytes) -> str:
    return f"data:{mime};base64,{b64encode(content).decode()}"


def _within_bounds(text: str) -> str:
    return text if len(text) <= MOST_SHOWN else f"{text[:MOST_SHOWN]}\n[The rest is not shown.]"


def _as_dollars(text: str) -> str:
    """Notebooks also show an environment that stands outside any dollar signs."""
    bare = (
        r"(?ms)(\$\$.*?\$\$|```.*?```)|^(\\begin\{((?:align|equation|gather)\*?)\}.*?\\end\{\3\})"
    )
    return re.sub(bare, lambda found: found[1] or f"\n$${found[2]}$$\n", text)


def _tag_or_text(found: re.Match[str]) -> str:
    """The sanitiser would drop what is not a tag that we allow, and some of the answer with it."""
    name, rest = (found[2] or "").lower(), found[3]
    if name not in _KNOWN or _BARE_WORD.search(_QUOTED.sub("=", rest)):
        return str(escape(found[0]))
    return _tag_in_output(found)


def _tag_in_output(found: re.Match[str]) -> str:
    closing, name, rest = found[1], (found[2] or "").lower(), found[3]
    if name in ("h1", "h2", "h3"):
        return f"<{closing}h4>"
    source = re.search(r"""src\s*=\s*["']?([^"'\s]*)""", rest) if name == "img" else None
    if source and source[1].startswith("attachment:"):  # it follows the cell
        return ""
    if source and not source[1].startswith(_HELD):
        return str(
            Markup("<em>[Picture not in the cell: {}]</em>").format(unescape(source[1])[:200])
        )
    return found[0]
