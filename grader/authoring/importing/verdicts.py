"""Adds explicit assertions for saved outputs, partial credit and unchanged arguments."""

import ast
import copy
import re
from collections.abc import Collection, Iterator
from fractions import Fraction

from grader.authoring.importing.assignment import Test
from grader.authoring.importing.nbgrader import AUTOTEST
from grader.authoring.importing.obstacles import Unconvertible
from grader.submission.names import replace_names, root_of, usage_of

_RETURNS_NONE = re.compile(r"(\w+\.)*(assert\w*|print|display|eq_|ok_|expect\w*|seed|show)\(")


def with_verdicts(body: list[ast.stmt], test: Test, generators: Collection[str]) -> list[ast.stmt]:
    body = [node for node in body if not _is_docstring(node) or (node is body[-1] and test.shown)]
    body = list(_guarding_arguments(body))
    body = [_Adapter(generators, body).visit(node) for node in body]
    last = body[-1] if body else None
    if isinstance(last, ast.Expr) and not re.search(r";\s*(#.*)?$", test.source.rstrip()):
        value = ast.unparse(last.value)
        value = f"({value})" if isinstance(last.value, ast.NamedExpr) else value
        is_comparison = isinstance(last.value, ast.Compare)
        if test.shown in ("True", "np.True_") and is_comparison:
            body[-1:] = _parsed(f"assert {value}")
        elif test.shown:
            body[-1:] = _parsed(f"expect_shown({value}, {test.shown!r})")
        elif _RETURNS_NONE.match(value):
            pass
        elif test.shown is not None:  # it fails for the reference if no output was ever saved
            body[-1:] = _parsed(f"expect_shown({value}, 'None')")
        elif test.awards and test.points and not is_comparison:
            body[-1:] = _parsed(f"award({value}, {spelled(test.points)})")
    elif test.shown:
        raise Unconvertible("its saved output comes from no expression; run the notebook again")
    if test.printed.strip():
        body += _parsed(f"expect_printed({test.printed!r})")
    return body


def spelled(points: Fraction) -> str:
    """Writes points as Python source: `2`, `0.5` or `1 / 3`."""
    decimal = f"{float(points):g}"
    return decimal if Fraction(decimal) == points else f"{points.numerator} / {points.denominator}"


def _parsed(code: str) -> list[ast.stmt]:
    return ast.parse(code).body


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _depending_on_student(body: list[ast.stmt]) -> set[str]:
    names = {"student"}
    for usage in map(usage_of, body):
        if usage.names & names:
            names |= usage.binds | usage.stores | {name for name, _ in usage.calls}
    return names


def _guarding_arguments(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Adds `expect_unchanged` after assertions on an argument, as calls get only a copy."""
    passed: set[str] = set()
    theirs = {"student"}
    for node in body:
        looks = [_checks_argument(part, passed, theirs) for part in _nested(node, passed, theirs)]
        yield node
        if any(looks):
            yield from _parsed("expect_unchanged(student)")


def _nested(node: ast.stmt, passed: set[str], theirs: set[str]) -> Iterator[ast.stmt]:
    """Yields simple statements, then adds their arguments to `passed`, results to `theirs`."""
    inner = [
        child
        for part in ("body", "handlers", "orelse", "finalbody")
        for child in getattr(node, part, ())
    ]
    for child in inner:
        yield from _nested(child, passed, theirs)
    if not inner:
        yield node
        usage = usage_of(node)
        passed -= usage.binds
        for call in (part for part in ast.walk(node) if isinstance(part, ast.Call)):
            if root_of(call.func) in theirs:
                arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
                passed |= {argument.id for argument in arguments if isinstance(argument, ast.Name)}
        if usage.names & theirs:
            theirs |= usage.binds | usage.stores
            theirs |= {n for n, call in usage.calls if "assert" not in ast.unparse(call.func)}


def _checks_argument(node: ast.stmt, passed: set[str], theirs: set[str]) -> bool:
    names = usage_of(node).names
    asserts = re.match(r"(\w+\.)*(assert|eq_|ok_)", ast.unparse(node))
    return bool(asserts and names & passed and not names & theirs)


class _Adapter(ast.NodeTransformer):
    def __init__(self, generators: Collection[str], body: list[ast.stmt]) -> None:
        self.generators = {f"student.{name}" for name in generators}
        self.body = body

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        if node.type is None or ast.unparse(node.type) == "BaseException":
            node.type = ast.Name("Exception", ast.Load())  # a timeout must end the check
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        called = ast.unparse(node.func)
        if called in self.generators:  # it arrives as a list
            return ast.Call(ast.Name("iter", ast.Load()), [node], [])
        if called != AUTOTEST:
            return node
        (actual,) = node.args
        if usage_of(actual).names & _depending_on_student(self.body) != {"student"}:
            raise Unconvertible("an AUTOTEST line does not use the student's names directly")
        expected = copy.deepcopy(ast.Expr(actual))
        replace_names(expected, lambda n: ast.Name("reference") if n.id == "student" else n)
        return ast.Call(ast.Name("expect_same", ast.Load()), [actual, expected.value], [])
