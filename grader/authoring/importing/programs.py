"""Writes the notebook's code out twice: as the reference, and as the stub."""

import ast
import copy
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from grader.authoring.importing.assignment import Code, Test, statements
from grader.authoring.importing.timeline import DEFINITIONS, Step, Timeline, is_hidden
from grader.authoring.importing.translate import Snapshot
from grader.submission.names import usage_of
from grader.submission.syntax import bound_name, is_stub

_HERE = "# Your code here."
_RAISE = "raise NotImplementedError"
_TOOLING = re.compile(
    r"(from|import) (otter|nose|nbgrader)\b|\w+ = otter\.|grader\.(check|export)|get_ipython\("
)
_DISPLAY = re.compile(r"(print|display|plt\.\w+|sns\.\w+)\(|.*\.(plot(\.\w+)?|show|head)\(")
_MARKER = re.compile(r"^[ \t]*#+ *(BEGIN|END) SOLUTION.*\n| *# ?SOLUTION.*$", re.MULTILINE)


class Programs:
    """Builds both files. The stub defines every `wanted` name; `dropped` steps are left out."""

    def __init__(
        self,
        timeline: Timeline,
        snapshots: Collection[Snapshot],
        wanted: Collection[str],
        dropped: Collection[Step],
    ) -> None:
        self.timeline = timeline
        self.snapshots = sorted(snapshots, key=lambda snapshot: snapshot.name)
        self.wanted = {*wanted}.union(*(s.usage.names for s in timeline.code if not s.is_answer))
        self.dropped = {step.text for step in dropped}
        self.blocks = [block for block in timeline.of if isinstance(block, Code)]
        self.borrowed = {block: self._from_tests(block) for block in self.blocks}

    def reference(self) -> tuple[str, list[Step | None]]:
        """Returns the text of reference.py, and the step that each line came from."""
        pieces: list[tuple[str, Step | None]] = [(line, None) for line in self._preamble()]
        for block in self.blocks:
            for step in (*self.borrowed[block], *self.timeline.of[block]):
                if self._is_kept(step.text) and not _only_shows(step):
                    pieces.append((_as_written(step), step))
            pieces += [(line, None) for line in self._snapshots_after(block)]
        lines: list[tuple[str, Step | None]] = []
        after_definition = False
        for text, origin in pieces:
            is_definition = origin is not None and isinstance(origin.node, DEFINITIONS)
            gap = "\n\n" if lines and (is_definition or after_definition) else ""
            lines += [(line, origin) for line in f"{gap}{text}".split("\n")]
            after_definition = is_definition
        return "".join(f"{line}\n" for line, _ in lines), [origin for _, origin in lines]

    def stub(self) -> str:
        parts = self._preamble()
        for block in self.blocks:
            borrowed = [step.text for step in self.borrowed[block] if not is_hidden(step.block)]
            lines = [*filter(self._is_kept, borrowed), self._starter(block)]
            parts.append("\n".join([*lines, *self._snapshots_after(block)]).strip("\n"))
        return "\n\n\n".join(filter(str.strip, parts)) + "\n"

    def _preamble(self) -> list[str]:
        return ["from copy import deepcopy"] if self.snapshots else []

    def _snapshots_after(self, block: Code) -> list[str]:
        return [
            f"{kept.name} = deepcopy({kept.original})  # the checks read this; leave it here"
            for kept in self.snapshots
            if kept.after is block
        ]

    def _is_kept(self, text: str) -> bool:
        return text not in self.dropped and not _TOOLING.match(text)

    def _from_tests(self, block: Code) -> list[Step]:
        """The imports and data that this cell uses but that only a test cell defines."""
        found: list[Step] = []
        pending = list(self.timeline.of[block])
        for step in pending:
            reads = [(name.id, step.position) for name in step.usage.reads]
            reads += [(name.id, len(self.timeline.steps)) for name in step.usage.later]
            for name, position in reads:
                origin = self.timeline.origin(name, position, block)
                is_borrowed = origin and isinstance(origin.block, Test) and origin not in found
                if origin and is_borrowed and not self.timeline.in_code(name):
                    found.append(origin)
                    pending.append(origin)
        return sorted(found, key=lambda step: step.position)

    def _starter(self, block: Code) -> str:
        steps = self.timeline.of[block]
        if not steps and block.given == block.solved and _parse(block.given) is None:
            return ""
        text = self._given_python(block)
        nodes = ast.parse(text).body
        lines: list[str | None] = [*text.split("\n")]
        for node in nodes:
            if not self._is_kept(ast.unparse(node)):
                lines[node.lineno - 1 : node.end_lineno] = [None] * _height(node)
        solved = {ast.unparse(f) for step in steps for f in _functions([step.node])}
        for function in _functions(nodes):
            if ast.unparse(function) not in solved:
                _make_unwritten(function, lines)
        complete = {step.text for step in steps}
        gaps = [node for node in nodes if _has_gap(node) and ast.unparse(node) not in complete]
        for gap in gaps:
            _comment_out(gap, lines)
        bound = {name for node in nodes if node not in gaps for name in usage_of(node).binds}
        missing = "\n".join(dict.fromkeys(self._placeholders(steps, bound)))
        if missing and gaps:
            first = gaps[0].lineno - 1
            is_bare = ast.unparse(gaps[0]) == "..."
            lines[first] = missing if is_bare else f"{missing}\n{lines[first]}"
        elif missing or (block.solved.strip() and not block.given.strip()):
            lines.append(missing or _HERE)
        return "\n".join(line.rstrip() for line in lines if line is not None).strip("\n")

    def _given_python(self, block: Code) -> str:
        if _parse(block.given) is not None:
            return block.given
        try:
            return "\n".join(map(ast.unparse, statements(block.given)))  # it has magics
        except SyntaxError:
            # What is left of a statement that was cut in the middle may be most of the answer.
            return "\n".join(step.text for step in self.timeline.of[block] if not step.is_answer)

    def _placeholders(self, steps: list[Step], bound: set[str]) -> Iterator[str]:
        for step in steps:
            if step.is_answer and not step.is_import:
                for name in sorted((step.usage.binds & self.wanted) - bound):
                    if isinstance(step.node, DEFINITIONS):
                        yield ast.unparse(_outline(step.node))
                    elif bound_name(step.node) or self.timeline.in_code(name)[0] is step:
                        yield f"{name} = ..."


def _parse(text: str) -> list[ast.stmt] | None:
    with suppress(SyntaxError, ValueError):
        return ast.parse(text).body
    return None


def _height(node: ast.stmt) -> int:
    return (node.end_lineno or node.lineno) - node.lineno + 1


def _has_gap(node: ast.stmt) -> bool:
    """Whether a top-level statement has a `...` to fill in, and so must not run in the stub."""
    if isinstance(node, DEFINITIONS) or is_stub(node):
        return False
    return any(isinstance(part, ast.Constant) and part.value is ... for part in ast.walk(node))


def _comment_out(node: ast.stmt, lines: list[str | None]) -> None:
    first = node.lineno - 1
    for index in range(first, first + _height(node)):
        lines[index] = f"# {lines[index] or ''}"
    is_bare = ast.unparse(node) == "..."
    lines[first] = _HERE if is_bare else f"# Uncomment and complete:\n{lines[first]}"


def _only_shows(step: Step) -> bool:
    node = step.node
    return isinstance(node, ast.Expr) and (
        not isinstance(node.value, ast.Call | ast.ListComp) or bool(_DISPLAY.match(step.text))
    )


def _as_written(step: Step) -> str:
    """The statement with its original layout and comments, or reformatted if that fails."""
    source = step.block.solved if isinstance(step.block, Code) else step.block.source
    first = min(node.lineno for node in (step.node, *getattr(step.node, "decorator_list", ())))
    text = _MARKER.sub("", "\n".join(source.split("\n")[first - 1 : step.node.end_lineno]))
    return text if [*map(ast.unparse, _parse(text) or [])] == [step.text] else step.text


def _functions(nodes: list[ast.stmt]) -> Iterator[ast.FunctionDef]:
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node.body)


def _make_unwritten(function: ast.FunctionDef, lines: list[str | None]) -> None:
    """Makes an unfinished function raise NotImplementedError, so it counts as not attempted."""
    first = function.body[0]
    if (lines[first.lineno - 1] or "")[: first.col_offset].strip():
        return  # all on one line
    indent = (lines[first.lineno - 1] or "")[: first.col_offset]
    code = function.body[ast.get_docstring(function) is not None :]
    if not code:
        last = (first.end_lineno or first.lineno) - 1
        lines[last] = f"{lines[last]}\n{indent}{_RAISE}"
    elif all(ast.unparse(node) in ("...", "pass") for node in code):
        for node in code:
            lines[node.lineno - 1] = f"{indent}{_RAISE}" if node is code[-1] else None
    else:
        start = min(n.lineno for n in (code[0], *getattr(code[0], "decorator_list", ()))) - 1
        lines[start] = f"{indent}{_RAISE}  # remove this line, and fill in the gaps\n{lines[start]}"


def _outline(node: ast.stmt) -> ast.stmt:
    """Strips a definition to its signatures. Docstrings and private methods could leak it."""
    node = copy.copy(node)
    assert isinstance(node, DEFINITIONS)
    methods = [
        _outline(part)
        for part in node.body
        if isinstance(node, ast.ClassDef)
        and isinstance(part, ast.FunctionDef)
        and not re.match(r"_[^_]", part.name)
    ]
    node.body = methods or ast.parse("pass" if isinstance(node, ast.ClassDef) else _RAISE).body
    return node
