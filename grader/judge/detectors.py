"""Mistakes that look the same in every exercise. Messages quote nothing but the source."""

import ast
import builtins
import re
from collections.abc import Iterator

from grader.checks.failure import Mismatch
from grader.intake.document import Document
from grader.intake.syntax import functions_of
from grader.judge.outcome import Outcome
from grader.judge.signature import Signature, alike, numbers_in
from grader.result import Diagnosis

_REMOVED = {
    r"\bnp\.mat\b|attribute 'mat'|name 'mat'": "NumPy 2 removed `np.mat`. Use arrays and `@`.",
    r"'numpy' has no attribute '(int|float|object|str|complex)'": (
        "NumPy removed the aliases `np.int`, `np.float` and their kin. Use plain `int` or `float`."
    ),
    r"was removed in the NumPy|'numpy' has no attribute '(in1d|trapz|product|alltrue|math)'": (
        "NumPy 2 removed this name. The exception, or NumPy's migration guide, gives its successor."
    ),
    r"'pandas' has no attribute 'value_counts'": (
        "pandas removed `pd.value_counts`. Call `.value_counts()` on a Series."
    ),
    r"'(DataFrame|Series)' object has no attribute '(append|ix|as_matrix|iteritems)'": (
        "pandas removed this method. Use `pd.concat`, `.loc`, `.to_numpy()` or `.items()`."
    ),
    r"name '(xrange|unicode|long|raw_input)'|attribute '(iteritems|itervalues|iterkeys|has_key)'": (
        "This is Python 2. Python 3 has `range`, `.items()`, `.values()` and `in` instead."
    ),
}


def from_exception(failure: Outcome) -> Diagnosis | None:
    text = failure.raised.text if failure.raised else ""
    for pattern, advice in _REMOVED.items():
        if re.search(pattern, text):
            message = f"Your method may be right, but it is written for an older library. {advice}"
            return Diagnosis(id="removed-call", message=message)
    return None


def array_for_number(failure: Outcome) -> Diagnosis | None:
    """The exception does not say how long the array was, so the message covers both cases."""
    text = failure.raised.text if failure.raised else ""
    if not re.search(r"arrays can be converted to Python scalars|element with a sequence.$", text):
        return None
    message = (
        "An array is used where one number is needed: in `float()`, a `math` function or one slot "
        "of another array. Older NumPy allowed that for an array of one element, but it was "
        "removed: pick the element out with `.item()`. For a whole array, use NumPy's functions."
    )
    return Diagnosis(id="array-for-number", message=message)


def global_for_argument(document: Document, task: str) -> Diagnosis | None:
    """The task ignores a parameter and reads a demo's variable, or reads one that a demo passes."""
    definition = document.definitions.get(task)
    if definition is None:
        return None
    top_level = [s.node for s in document.statements]
    demos = [n for n in top_level if not isinstance(n, ast.FunctionDef | ast.ClassDef)]
    assigned = {name for node in demos for name in _names(node, ast.Store)}
    passed = _passed_to_own_code(demos, document)
    for function in functions_of(definition.node):
        parameters = [arg.arg for arg in (*function.args.args, *function.args.kwonlyargs)]
        body = ast.Module(function.body, [])
        local = {*parameters, *_names(body, ast.Store), *_bound_otherwise(body)}
        read = list(_names(body, ast.Load))
        called = {n.func.id for n in _calls(body) if isinstance(n.func, ast.Name)}
        outside = [
            n for n in read if n in assigned and n not in local | called | set(dir(builtins))
        ]
        ignored = [name for name in parameters if name not in read and name != "self"]
        for name in outside:
            constant = name.isupper() and len(name) > 1
            if not constant and (name in passed or _resembles(name, ignored)):
                message = (
                    f"`{function.name}` reads the global variable `{name}`, not what it was given. "
                    "That works in your own demo, where the two are the same, but the checks pass "
                    "other values. Use only the arguments, and what you stored on `self`."
                )
                return Diagnosis(id="global-for-argument", message=message)
    return None


def _resembles(name: str, parameters: list[str]) -> bool:
    words = set(name.lower().split("_"))
    return any(words & set(parameter.lower().split("_")) for parameter in parameters)


def _passed_to_own_code(demos: list[ast.stmt], document: Document) -> set[str]:
    definitions = [s.node for s in document.definitions.values()]
    own = {function.name for node in definitions for function in functions_of(node)}
    own |= {node.name for node in definitions if isinstance(node, ast.ClassDef)}
    return {
        argument.id
        for node in demos
        for call in _calls(node)
        if getattr(call.func, "id", getattr(call.func, "attr", None)) in own
        for argument in (*call.args, *(keyword.value for keyword in call.keywords))
        if isinstance(argument, ast.Name)
    }


def _calls(tree: ast.AST) -> Iterator[ast.Call]:
    return (node for node in ast.walk(tree) if isinstance(node, ast.Call))


def _names(tree: ast.AST, context: type[ast.expr_context]) -> Iterator[str]:
    return (n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, context))


def _bound_otherwise(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.FunctionDef | ast.alias):
            yield getattr(node, "asname", None) or node.name


def missing_return(failure: Outcome, document: Document | None, task: str) -> Diagnosis | None:
    """None came back, and the source shows that it was not returned on purpose."""
    step = failure.step
    definition = document.definitions.get(task) if document else None
    if step is None or step.result is not None or step.arguments is None or definition is None:
        return None
    for function in functions_of(definition.node):
        if function.name == (step.name or task) and _can_fall_through(function.body):
            message = (
                f"`{function.name}` reaches its end without a `return`, so it gives None. Printing "
                "or storing a value does not return it, and every path needs its own `return`."
            )
            return Diagnosis(id="missing-return", message=message)
    return None


def _can_fall_through(body: list[ast.stmt]) -> bool:
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return _can_fall_through(last.body) or _can_fall_through(last.orelse)
    return not isinstance(last, ast.Return | ast.Raise | ast.Try | ast.With | ast.While | ast.Match)


def from_form(failure: Outcome) -> Diagnosis | None:
    kind = failure.error.kind if isinstance(failure.error, Mismatch) else None
    if kind == "transposed":
        message = "The values are right, but rows and columns are swapped: it is transposed."
        return Diagnosis(id="transposed", message=message)
    if kind == "shape":
        message = (
            "The result has the wrong shape. Compare its length and number of dimensions with the "
            "statement: `(n, 1)` is not `(n,)`, and an array that holds one number is not a number."
        )
        return Diagnosis(id="wrong-shape", message=message)
    if failure.error is None and failure.step and failure.step.changed:
        message = (
            "The results are right, but your code changes an array that it was given, and so the "
            "caller's data. `-=`, `*=`, `.sort()`, `shuffle` and slice assignment work in place."
        )
        return Diagnosis(id="changes-argument", message=message)
    return None


def from_proportion(signature: Signature, right: Signature, quote: bool) -> Diagnosis | None:
    """Every probe is off by one factor. `quote` allows the factor into the message."""
    seen, due = list(numbers_in(signature)), list(numbers_in(right))
    if len(seen) != len(due) or len({round(abs(value), 3) for value in due} - {0}) < 3:
        return None
    largest = max(range(len(due)), key=lambda index: abs(due[index]))
    factor = seen[largest] / due[largest]
    if abs(factor) < 1e-4 or abs(factor - 1) < 1e-3 or not alike(signature, right, factor):
        return None
    if alike(factor, -1.0):
        message = "Every result has the right size and the wrong sign. Look for a lost minus."
        return Diagnosis(id="negated", message=message)
    amount = f"{factor:.4g} times" if quote else "the same multiple of"
    message = (
        f"Every result is {amount} the right one. Look for a missing or extra constant factor."
    )
    return Diagnosis(id="scaled", message=message)
