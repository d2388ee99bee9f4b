"""Mechanical changes to a reference. One that keeps full marks may show a gap in the checks."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from grader.course import Exercise
from grader.course.answers import Files, reference_files, starter_files
from grader.course.source.writing import notebook_of
from grader.submission import syntax

_OPERATORS: dict[type[ast.AST], tuple[type[ast.AST], ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Mult,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_PAIRS = (("min", "max"), ("argmin", "argmax"), ("minimum", "maximum"), ("sum", "mean"))
_NAMES = dict(_PAIRS) | {b: a for a, b in _PAIRS}
_NAMES |= {"log2": "log", "log": "log2", "std": "var", "any": "all", "all": "any", "zeros": "ones"}
_DROPPABLE = ("abs", "sqrt", "exp", "sort", "sorted", "unique", "tanh", "sign", "array", "copy")


@dataclass(frozen=True)
class Mutant:
    line: int
    before: str
    after: str
    source: str


def mutants_of(source: str) -> Iterator[Mutant]:
    """Each differs from the source in one place inside a function or a constant."""
    module = ast.parse(source)
    seen = {ast.unparse(module)}
    for holder, field, index, node in list(_places(module)):
        for changed in _changes(node):
            _put(holder, field, index, changed)
            text = ast.unparse(module)
            _put(holder, field, index, node)
            if text not in seen:
                seen.add(text)
                yield Mutant(node.lineno, _first_line(node), _first_line(changed), text)


def _first_line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]


def _put(holder: ast.AST, field: str, index: int | None, node: ast.AST) -> None:
    if index is None:
        setattr(holder, field, node)
    else:
        getattr(holder, field)[index] = node


def _places(holder: ast.AST) -> Iterator[tuple[ast.AST, str, int | None, ast.expr | ast.stmt]]:
    for field, value in ast.iter_fields(holder):
        if field in ("annotation", "returns", "exc"):
            continue
        for index, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(child, ast.expr | ast.stmt):
                yield holder, field, index, child
            if isinstance(child, ast.AST):
                yield from _places(child)


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(op), ()))
        case ast.Compare(ops=ops):
            for i, comparison in enumerate(ops):
                for other in _OPERATORS[type(comparison)]:
                    yield _with(node, ops=[*ops[:i], other(), *ops[i + 1 :]])
        case ast.UnaryOp(operand=operand) | ast.Attribute(value=operand, attr="T"):
            yield operand
        case ast.Constant(value=bool(flag)):
            yield ast.Constant(not flag)
        case ast.Constant(value=int(number) | float(number)):
            yield from (ast.Constant(number + step) for step in (1, -1) if number + step >= 0)
        case ast.Attribute(attr=name) if name in _NAMES:
            yield _with(node, attr=_NAMES[name])
        case ast.Name(id="min" | "max" | "any" | "all" as name):
            yield _with(node, id=_NAMES[name])
        case ast.If() | ast.IfExp():
            yield from (_with(node, test=ast.Constant(flag)) for flag in (True, False))
    match node:
        case ast.BinOp(left=left, right=right):
            yield from (left, right)
        case ast.AugAssign() | ast.Expr(value=ast.Call()) | ast.Break() | ast.Continue():
            yield ast.Pass()
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=args):
            if name in _DROPPABLE and args:
                yield args[0]
            if len(args) >= 2 and name != "zip":
                yield _with(node, args=[args[1], args[0], *args[2:]])
            for i in range(len(node.keywords)):
                yield _with(node, keywords=[*node.keywords[:i], *node.keywords[i + 1 :]])


def mutated_references(exercise: Exercise) -> Iterator[tuple[str, Mutant, Files]]:
    """Each mutant of what students write, after its file or cell, and as a whole submission."""
    files = reference_files(exercise)
    if assignment := exercise.assignment:
        for index, cell in enumerate(assignment.cells):
            code = "\n".join(map(ast.unparse, syntax.parse(cell.solved, is_cell=True)[0]))
            for mutant in mutants_of(code) if cell.is_answer and cell.kind == "code" else ():
                cells = list(assignment.cells)
                cells[index] = replace(cell, solved=mutant.source)
                text = notebook_of(replace(assignment, cells=cells), exercise.name, solved=True)
                yield f"cell {cell.number}", mutant, files | {exercise.notebook.name: text}
        return
    for name in files.keys() & starter_files(exercise):
        place = name if exercise.reference.is_dir() else exercise.reference.name
        for mutant in mutants_of(files[name].decode("utf-8-sig")):
            yield place, mutant, files | {name: mutant.source.encode()}
