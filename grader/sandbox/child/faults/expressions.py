"""Small changes to one expression, each with its cost and the kind of mistake that it mends."""

import ast
import builtins
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from operator import add, attrgetter, itemgetter, mul, neg, sub, truediv
from typing import Any

import numpy as np

from grader.sandbox.child.faults.switches import Step, Through

Option = tuple[float, str, Any]
NUMPY = "__numpy__"  # a built-in name here, since the student need not have imported it

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add, ast.Div),
    ast.Mult: (ast.Div, ast.Add, ast.MatMult, ast.Pow),
    ast.Div: (ast.Mult, ast.FloorDiv, ast.Sub),
    ast.FloorDiv: (ast.Div, ast.Mult, ast.Mod),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.BitXor: (ast.Pow,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
}
_ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_OPPOSITES: dict[type, list[type]] = {ast.Is: [ast.Eq, ast.IsNot], ast.IsNot: [ast.NotEq, ast.Is]}
_OPPOSITES |= {ast.In: [ast.NotIn], ast.NotIn: [ast.In]}
_CONFUSED = """min max|argmin argmax|minimum maximum|sum mean|log log2 log10|std var|any all
    |zeros ones|zeros_like ones_like|floor ceil round|sort argsort|append extend|max argmax
    |min argmin|mean median|dot outer multiply|remove pop|sum prod|exp log|list tuple set
    |sorted reversed|sum len|int float|index count|abs sign|keys values items|cumsum sum"""
_OTHER_NAMES: dict[str, list[str]] = {}
for _group in map(str.split, _CONFUSED.split("|")):
    for _name in _group:
        _OTHER_NAMES.setdefault(_name, []).extend(other for other in _group if other != _name)
_WITH_AXIS = (
    "sum",
    "mean",
    "max",
    "min",
    "argmax",
    "argmin",
    "std",
    "var",
    "norm",
    "sort",
    "argsort",
)
_LIBRARIES = {"np", "numpy", "math", "pd", "torch", "nn", "F", *vars(builtins)}
# What may be missing around an expression.
_LIKELY_STEPS: list[Step] = [neg, lambda x: x**2, abs]
_NUMERIC_STEPS: list[Step] = [
    *(np.sqrt, attrgetter("T"), lambda x: 2 * x, lambda x: x / 2, lambda x: 1 - x, lambda x: 1 / x),
    *(np.sum, np.mean, np.log, np.exp, np.ravel, lambda x: x[:, None], lambda x: x / np.sum(x)),
    *(np.sign, lambda x: np.array(x, float), lambda x: x[::-1], np.unique),
]
_LIST_STEPS: list[Step] = [
    *(lambda x: x[::-1], list, tuple, len, itemgetter(0), itemgetter(1), itemgetter(-1)),
    *(lambda x: [x], lambda x: (x,), lambda x: range(len(x))),
]
_OFFSETS: list[Step] = [lambda x: x + 1, lambda x: x - 1]
_BY_LENGTH: list[Step] = [lambda x, other: x / len(other), lambda x, other: x * len(other)]


@dataclass
class Scope:
    parameters: list[str]
    variables: list[str]  # with the parameters
    attributes: list[str]  # of `self`
    is_numeric: bool
    unused: list[str]  # parameters and attributes that nothing reads
    compares_sizes: bool  # then `sorted` could do the work in place of their own code


def options_for(node: ast.expr, role: str, scope: Scope) -> Iterator[Option]:
    """`role` is "test", "value" (assigned or returned), "index", "operand" or ""."""
    yield from _of_its_kind(node, scope)
    is_constant = isinstance(node, ast.Constant)
    if role in ("value", "operand") and not is_constant:
        for name in scope.unused:
            yield from (
                (1.9, "unused argument", Through(op, name)) for op in (mul, truediv, add, sub)
            )
    if role == "test":
        yield 1.5, "condition", ast.UnaryOp(ast.Not(), node)
    elif role and not is_constant:
        if role != "operand" or not scope.is_numeric or isinstance(node, ast.Call):
            yield from ((1.5, "offset", Through(step)) for step in _OFFSETS)
        likely, others = (
            (_LIKELY_STEPS, _NUMERIC_STEPS) if scope.is_numeric else ([neg], _LIST_STEPS)
        )
        others = others if scope.is_numeric or scope.compares_sizes else [*others, sorted]
        for cost, steps in ((1.7, likely), (2, others)) if role != "index" else ():
            yield from ((cost + (role == "operand") / 4, "step", Through(step)) for step in steps)
    if role == "value" and scope.is_numeric and not is_constant:
        for name in scope.parameters[:3]:
            yield from ((2.2, "step", Through(step, name)) for step in _BY_LENGTH)
        for name in scope.variables[:10]:
            yield from ((2.6, "step", Through(op, name)) for op in (truediv, mul, add, sub))
    if role in ("value", "index") and not isinstance(node, ast.Name | ast.Slice):
        sizes = (f"len({name})" for name in scope.parameters[:3])
        for text in (
            (*scope.variables[:10], *sizes, "0") if is_constant or not scope.is_numeric else ()
        ):
            yield 2.2 if is_constant else 3, "value", filled(text, node)


def _of_its_kind(node: ast.expr, scope: Scope) -> Iterator[Option]:
    op: Any
    other: Any
    match node:
        case ast.BinOp(left, op, right):
            for other in _OPERATORS.get(type(op), ()):
                is_safe = other is not ast.Pow or getattr(right, "value", 0) in (2, 3, 0.5)
                yield from [(1, "operator", ast.BinOp(left, other(), right))] * is_safe
            commutes = isinstance(op, ast.Mult) or (isinstance(op, ast.Add) and scope.is_numeric)
            if isinstance(op, ast.Pow):
                yield 1.2, "extra", left
            elif not commutes:
                yield 1.2, "order", ast.BinOp(right, op, left)
            yield from ((1.6, "extra", side) for side in (left, right))
            yield from _regrouped(node)
        case ast.BoolOp(op, values):
            yield 1, "condition", ast.BoolOp(_OPERATORS[type(op)][0](), values)
            yield from ((1.8, "condition", value) for value in values)
        case ast.Compare(left, ops, rest):
            if isinstance(rest[0], ast.List | ast.Tuple) and not rest[0].elts:
                yield 1.2, "condition", ast.Compare(filled("len(_)", left), ops, [ast.Constant(0)])
            if type(ops[0]) is ast.In:
                yield 1.3, "comparison", ast.Compare(left, [ast.Eq(), *ops[1:]], rest)
            for i, op in enumerate(ops):
                for other in _OPPOSITES.get(type(op), _ORDERS):
                    if other is not type(op):
                        changed = [*ops[:i], other(), *ops[i + 1 :]]
                        yield 1, "comparison", ast.Compare(left, changed, rest)
        case ast.UnaryOp(_, operand) | ast.Attribute(operand, "T"):
            yield 1.1, "extra", operand
        case ast.Constant(bool(flag)):
            yield 1.1, "constant", ast.Constant(not flag)
        case ast.Constant(int(n) | float(n)):
            for value in {
                n + 1: 0,
                n - 1: 0,
                -n: 0,
                0: 0,
                1: 0,
                n * 2: 0,
                n / 2: 0,
                2: 0,
            }.keys() - {n}:
                yield 1.1 if abs(value - n) == 1 else 1.5, "constant", ast.Constant(value)
            for name in scope.unused:
                yield 1.3, "unused argument", filled(name, node)
            for name in scope.parameters[:3] if scope.is_numeric and n > 1 else ():
                yield 2, "constant", filled(f"{name}.shape[1]", node)
        case ast.Name(name) if name in _OTHER_NAMES and name not in scope.variables:
            others = (other for other in _OTHER_NAMES[name] if other in vars(builtins))
            yield from ((1.1, "function", ast.Name(other, ast.Load())) for other in others)
        case ast.Attribute(ast.Name("self"), name) if name in scope.attributes:
            for other in (other for other in scope.attributes[:8] if other != name):
                yield 1.4, "variable", filled(f"self.{other}", node)
        case ast.Attribute(value, name):
            for other in _OTHER_NAMES.get(name, ()):
                yield 1.1, "function", ast.Attribute(value, other, ast.Load())
        case ast.Name(name) if name != "self":
            for other in (
                other for other in scope.unused if "." in other and name not in _LIBRARIES
            ):
                yield 1.4, "unused argument", filled(other, node)
            is_global = name not in scope.variables
            for other in scope.variables[:14] if not is_global or name not in _LIBRARIES else ():
                yield from [(1.4, "variable", ast.Name(other, ast.Load()))] * (other != name)
            for other in scope.parameters[:2] if not (is_global or scope.is_numeric) else ():
                yield 2, "index", filled(f"{other}[_]", node)
        case ast.Subscript(value, key):
            yield 1.8, "index", value
            yield from [(2, "index", key)] * (not isinstance(key, ast.Slice | ast.Tuple))
            yield from (
                (1.3, "index", ast.Subscript(value, k, ast.Load())) for k in _other_keys(key)
            )
        case ast.IfExp(test, body, orelse):
            yield 1.3, "condition", ast.IfExp(test, orelse, body)
        case ast.Tuple([first, second, *rest], ast.Load()):
            yield 1.3, "order", ast.Tuple([second, first, *rest], ast.Load())
        case ast.Tuple([], ast.Load()):
            yield 1.5, "value", ast.List([], ast.Load())
        case ast.Call():
            yield from _other_calls(node)
            for name in scope.unused:
                longer = [*node.args, filled(name, node)]
                yield 1.6, "unused argument", ast.Call(node.func, longer, node.keywords)


def _regrouped(node: ast.BinOp) -> Iterator[Option]:
    match node:
        case ast.BinOp(ast.BinOp(a, inner, b), outer, c) if type(inner) is not ast.Pow:
            yield 1.3, "brackets", ast.BinOp(a, inner, ast.BinOp(b, outer, c))
        case ast.BinOp(ast.Call(function, [a, *rest], keywords), op, b):
            yield 1.5, "brackets", ast.Call(function, [ast.BinOp(a, op, b), *rest], keywords)
    match node:
        case ast.BinOp(a, outer, ast.BinOp(b, inner, c)) if type(outer) is not ast.Pow:
            yield 1.3, "brackets", ast.BinOp(ast.BinOp(a, outer, b), inner, c)


def _other_keys(key: ast.expr) -> Iterator[ast.expr]:
    match key:
        case ast.Slice(lower, upper, step):
            yield ast.Slice(upper, lower, step)
            yield from (
                ast.Slice(a, b, step) for a, b in ((None, upper), (lower, None)) if lower and upper
            )
            if lower and not upper:
                yield ast.Slice(None, ast.UnaryOp(ast.USub(), lower), step)
        case ast.Tuple([first, second]):
            yield ast.Tuple([second, first], ast.Load())
        case ast.Name() | ast.Constant():
            yield ast.Tuple([ast.Slice(), key], ast.Load())
            yield ast.Slice(None, key, None)


def _other_calls(call: ast.Call) -> Iterator[Option]:
    function, args, keywords = call.func, call.args, call.keywords
    name = getattr(function, "attr", getattr(function, "id", ""))
    plain = [arg for arg in args if not isinstance(arg, ast.Starred)]
    yield from ((1.5, "extra", arg) for arg in plain[:1])
    if isinstance(function, ast.Attribute) and ast.unparse(function.value) not in _LIBRARIES:
        yield 1.5, "extra", function.value
    if len(args) > 1:
        yield 1.2, "order", ast.Call(function, [args[1], args[0], *args[2:]], keywords)
        yield from [(1.6, "argument", ast.Call(function, args[1:], keywords))] * (name == "range")
    if len(args) > 2:
        yield 1.3, "order", ast.Call(function, [*args[:-2], args[-1], args[-2]], keywords)
    if plain and isinstance(inner := plain[0], ast.BinOp):
        yield (
            1.5,
            "brackets",
            ast.BinOp(ast.Call(function, [inner.left, *args[1:]], keywords), inner.op, inner.right),
        )
    for i in range(len(keywords)):
        yield 1.3, "argument", ast.Call(function, args, [*keywords[:i], *keywords[i + 1 :]])
    more: list[tuple[str, Any]] = [("axis", 0), ("axis", 1), ("keepdims", True)] * (
        name in _WITH_AXIS
    )
    more += [("reverse", True)] * (name in ("sort", "sorted")) + [("ddof", 1)] * (
        name in ("std", "var")
    )
    more += [("replace", False)] * (name == "choice")
    for key, value in (pair for pair in more if pair[0] not in (k.arg for k in keywords)):
        yield (
            1.4,
            "argument",
            ast.Call(function, args, [*keywords, ast.keyword(key, ast.Constant(value))]),
        )


def filled(text: str, node: Any) -> Any:
    """The expression in `text`, with `node` for `_`."""
    return _copied(_template(text), node)


@functools.cache
def _template(text: str) -> ast.expr:
    return ast.parse(text.replace("np.", f"{NUMPY}."), mode="eval").body


def _copied(part: Any, node: Any) -> Any:
    if type(part) is list:
        return [_copied(each, node) for each in part]
    if type(part) is ast.Name and part.id == "_":
        return node
    if not (isinstance(part, ast.AST) and part._fields):
        return part
    return type(part)(*[_copied(getattr(part, name, None), node) for name in part._fields])


def renamed(part: Any, names: dict[str, Any], marked: Any = ()) -> Any:
    """A copy without positions. The `marked` names that have no other get a question mark."""
    if type(part) is list:
        return [renamed(each, names, marked) for each in part]
    if type(part) is ast.Name:
        new = names.get(part.id)
        if new is not None and type(new) is not ast.Name and type(part.ctx) is ast.Load:
            return renamed(new, {}, marked)
        name = new.id if type(new) is ast.Name else "?" * (part.id in marked) + part.id
        return ast.Name(name, getattr(part, "ctx", ast.Load()))
    if not (isinstance(part, ast.AST) and part._fields):
        return part
    return type(part)(*[renamed(getattr(part, name, None), names, marked) for name in part._fields])
