"""Lists the notebook's top-level statements, and finds which one last set a given name."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from grader.authoring.importing.assignment import Assignment, Code, Test, statements
from grader.submission.names import Usage, usage_of

_MUTATORS = re.compile(
    r"append|extend|insert|remove|pop|clear|sort|reverse|update|add|fill|fit|partial_fit|set_params"
)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


@dataclass(eq=False)
class Step:
    position: int
    block: Code | Test
    node: ast.stmt
    is_answer: bool = False  # students write it, or a part of it

    @cached_property
    def usage(self) -> Usage:
        return usage_of(self.node)

    @cached_property
    def text(self) -> str:
        return ast.unparse(self.node)

    @cached_property
    def changes(self) -> set[str]:
        """The names whose objects it mutates. In a test, any bare method call may do so."""
        found = set(self.usage.stores)
        for name, call in self.usage.calls:
            method = getattr(call.func, "attr", "")
            in_place = any(keyword.arg == "inplace" for keyword in call.keywords)
            in_test = isinstance(self.block, Test) and not method.startswith("assert")
            if in_place or in_test or _MUTATORS.fullmatch(method):
                found.add(name)
        return found

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, IMPORTS)


class Timeline:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.steps: list[Step] = []
        self.of: dict[Code | Test, list[Step]] = {}
        self.unparsed: dict[Test, str] = {}
        for block in assignment.blocks:
            if isinstance(block, Code):
                self._add_code(block)
            elif isinstance(block, Test):
                self._add_test(block)
        self.code = [step for step in self.steps if isinstance(step.block, Code)]
        self.modules = {name for step in self.steps if step.is_import for name in step.usage.binds}
        self.modules -= {n for step in self.code if not step.is_import for n in step.usage.binds}
        self._touching: dict[str, list[Step]] = {}
        for step in self.steps:
            for name in step.usage.binds | (step.changes - self.modules):
                self._touching.setdefault(name, []).append(step)

    def _add(self, block: Code | Test, nodes: Iterable[ast.stmt]) -> list[Step]:
        self.of[block] = [Step(len(self.steps) + n, block, node) for n, node in enumerate(nodes)]
        self.steps += self.of[block]
        return self.of[block]

    def _add_code(self, code: Code) -> None:
        try:
            steps = self._add(code, statements(code.solved))
        except SyntaxError as error:
            self.assignment.note(code.cell, f"it is not valid Python ({error}), and was left out.")
            steps = self._add(code, [])
        if code.given == code.solved:
            return
        try:
            given = {ast.unparse(node) for node in statements(code.given)}
            for step in steps:
                step.is_answer = step.text not in given
        except SyntaxError:  # an answer's place was in the middle of a statement
            lines = code.solved.split("\n")
            for step in steps:
                own = "\n".join(lines[step.node.lineno - 1 : step.node.end_lineno])
                step.is_answer = f"\n{own}\n" not in f"\n{code.given}\n"

    def _add_test(self, test: Test) -> None:
        try:
            nodes = statements(test.source)
            # As a doctest, a function that is never called would pass for everyone.
            if test.is_function or (test.question and _is_lone_test_function(nodes)):
                test.shown, test.printed = None, ""
                nodes = _body_of_test_function(nodes)
        except SyntaxError as error:
            self.unparsed[test], nodes = f"it is not valid ({error})", []
        self._add(test, nodes)

    def in_code(self, name: str) -> list[Step]:
        """The statements outside the tests that bind or change the name."""
        return [step for step in self._touching.get(name, ()) if isinstance(step.block, Code)]

    def origin(self, name: str, position: int, reader: Code | Test) -> Step | None:
        """The last statement before `position` to set the name, of those `reader` can see."""
        own = self.in_code(name)
        # One test's changes to a student's function must not carry over to other tests.
        is_theirs = any(isinstance(step.node, DEFINITIONS) for step in own)
        is_private = is_theirs or (own and not self.assignment.tests_share_names)
        earlier = [
            step
            for step in self._touching.get(name, ())
            if step.position < position
            and (
                step.block is reader
                or isinstance(step.block, Code)
                or not (is_private or step.block.cell == reader.cell)
            )
        ]
        if not is_hidden(reader):
            earlier = [step for step in earlier if not is_hidden(step.block)] or earlier
        return earlier[-1] if earlier else next(iter(own), None)

    def reached_from(self, names: Iterable[str], position: int) -> list[Step]:
        """The statements outside the tests on which these names depend, nearest first."""
        pending, found = [(name, position) for name in names], []
        for name, before in pending:
            for step in [step for step in self.in_code(name) if step.position < before][-1:]:
                if step not in found:
                    found.append(step)
                    pending += [(read.id, step.position) for read in step.usage.reads]
                    pending += [(read.id, position) for read in step.usage.later]
        return found


def is_hidden(block: Code | Test) -> bool:
    return isinstance(block, Test) and block.hidden


def _is_lone_test_function(nodes: list[ast.stmt]) -> bool:
    return len(nodes) == 1 and getattr(nodes[0], "name", "").startswith("test")


def _body_of_test_function(nodes: list[ast.stmt]) -> list[ast.stmt]:
    """Returns an Otter test function's body. Its parameters become the student's names."""
    if not (nodes and isinstance(function := nodes[0], ast.FunctionDef)):
        raise SyntaxError("with `ok_format: false`, a test is a function")

    class Environment(ast.NodeTransformer):
        def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
            match node:
                case ast.Subscript(ast.Name("env"), ast.Constant(str(name)), ast.Load()):
                    return ast.Name(name, ast.Load())
            return self.generic_visit(node)

    if any(parameter.arg == "env" for parameter in function.args.args):
        Environment().visit(function)
    return function.body
