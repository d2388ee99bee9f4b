"""Readies a student's notebook for a source notebook's tests, and finds where each one runs."""

import ast
import re
from dataclasses import replace

from msgspec import Struct, structs

from grader.course.source.assignment import Assignment, SourceCell
from grader.result import Cell
from grader.submission.alignment import align, words_of
from grader.submission.document import Document, Statement, parse_cells

_OTTERS_OWN = re.compile(r"(import|from) otter\b|\w+ = otter\.|grader\.(check|export|to_pdf)")
_NOSE = re.compile(r"(import|from) nose\b")
_LAST = 10**9


class Places(Struct):
    document: Document  # without the tests, which the judge runs in their place
    after: dict[int, int]  # by a test's cell in the source: the student's last cell before it
    after_work: dict[int, int]  # or a later one, if the answer was moved or added there
    untouched: set[str]  # the tasks whose cells are as they were handed out


def find_places(document: Document, assignment: Assignment) -> Places:
    handed_out, cells = assignment.cells, document.cells
    places = align(handed_out, cells) if document.is_notebook else []
    pairs = [(c, handed_out[p]) for c, p in zip(cells, places, strict=False) if p is not None]
    restored = {c.number: _restored(c, o) for c, o in pairs if o.is_locked and not o.is_test}
    if any(restored.get(cell.number, cell) is not cell for cell in cells):
        document = parse_cells(document.path, [restored.get(c.number, c) for c in cells])
    tests = {c.number for c, o in pairs if o.is_test and assignment.tests_share_names}
    errors = [n for n in document.syntax_errors if not (n.location and n.location.cell in tests)]
    statements = [s for s in document.statements if s.cell.number not in tests]
    statements = _as_run(statements, assignment.before_each_cell)

    numbers = {p: c.number or _LAST for c, p in zip(cells, places, strict=False) if p is not None}
    after = {
        cell.number: numbers.get(place) or _before_the_next(place, numbers)
        for place, cell in enumerate(handed_out)
        if cell.is_test
    }
    texts = {(o.id, words_of(c.source)) for c, o in pairs}
    edited = {o.task for o in handed_out if o.is_answer and (o.id, words_of(o.given)) not in texts}
    untouched = {cell.task for cell in handed_out if cell.is_answer} - edited
    placed, after_work = {cell.number for cell, _ in pairs}, dict(after)
    added = [s for s in statements if s.cell.number not in placed and not s.is_import]
    for test in assignment.tests:
        boxes = [o for o in handed_out if o.is_answer and o.task == test.task]
        boxes = [box for box in boxes if box.number < test.cell]
        names = set(re.findall(r"\w+", test.code))
        own = [s.cell for s in added if names & (s.usage.binds | s.usage.stores)]
        untouched -= {test.task} if own else set()
        own += [cell for cell, original in pairs if original in boxes]
        after_work[test.cell] = max([after_work[test.cell], *(cell.number or 0 for cell in own)])
    document = replace(document, statements=statements, syntax_errors=errors)
    return Places(document, after, after_work, untouched)


def _restored(cell: Cell, original: SourceCell) -> Cell:
    """As nbgrader does. The imports that the student added stay, since answers may need them."""
    if cell.kind != "code" or cell.source.split() == original.given.split():
        return cell
    added = [line for line in cell.source.split("\n") if line not in original.given]
    imports = [line for line in added if re.match(r"(import|from) [^(\\]*$", line)]
    return structs.replace(cell, source="\n".join([original.given, *imports]))


def _before_the_next(place: int, numbers: dict[int, int]) -> int:
    """For a test whose cell is gone: before the next cell of the handout that is still there."""
    earlier = [n for p, n in sorted(numbers.items()) if p < place][-1:]
    later = (n for p, n in numbers.items() if p > place and n > max(earlier, default=0))
    return min(later, default=_LAST) - 1


def _as_run(statements: list[Statement], before_each_cell: str) -> list[Statement]:
    """Without the calls of the other tools, which need not be installed."""
    kept: list[Statement] = []
    for statement in statements:
        cell, node = statement.cell, statement.node
        code = before_each_cell if not kept or kept[-1].cell is not cell else ""
        line = cell.source.split("\n")[node.lineno - 1 :][:1]
        is_nose = statement.is_import and _NOSE.match(ast.unparse(node))
        code += f"\n{_from_unittest(node)}" if is_nose else ""
        added = (
            ast.increment_lineno(part, node.lineno - part.lineno) for part in ast.parse(code).body
        )
        kept += [Statement(cell, part) for part in added]
        kept += [] if is_nose or _OTTERS_OWN.match("".join(line)) else [statement]
    return kept


def _from_unittest(node: ast.stmt) -> str:
    """nose's assertions are unittest's under other names, and nose no longer runs."""
    import unittest

    methods = {name.lower(): name for name in dir(unittest.TestCase) if name.startswith("assert")}
    aliases = node.names if isinstance(node, ast.ImportFrom) else []
    return "; ".join(
        f"{alias.asname or alias.name} = __import__('unittest').TestCase().{methods[key]}"
        for alias in aliases
        if (key := alias.name.replace("_", "")) in methods
    )
