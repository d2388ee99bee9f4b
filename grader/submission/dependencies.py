"""Guesses, from names alone, which top-level statements the tasks depend on.

Code can always change things in ways that no name shows. So a guess may save time, but when marks
are missing, whatever was left out on its word and could be the cause is run after all.
"""

import ast
import re
from collections.abc import Collection, Sequence
from functools import cached_property

from grader.submission.document import Statement
from grader.submission.magics import magic_of
from grader.submission.names import nodes_in, root_of
from grader.submission.syntax import bound_name

_SLOW = (ast.Call, ast.For, ast.While, ast.comprehension)
# With these, a statement can change anything without naming it.
_FAR_REACHING = {"sys", "os", "get_ipython", "globals", "vars", "locals", "exec", "setattr", "open"}
_ONLY_LOOKS = {f"os.{part}" for part in ("path", "listdir", "walk", "getcwd", "getenv", "sep")} | {
    f"sys.{part}"
    for part in ("version", "version_info", "platform", "executable", "maxsize", "float_info")
}
_CHANGES_FILES = {"os.makedirs", "os.mkdir", "os.remove", "os.rename"}
_WITHOUT_NAMES = ("!", "timeit", "load_ext", "reload_ext", "autoreload", "tensorboard")
_SETTING = re.compile(r"(manual_)?seed|set(?!diff|xor)|use|enable|register")  # how a name starts
_REGISTERS = re.compile(r"register|patch|dispatch|overload")
_FIXED = (ast.Constant, ast.UnaryOp, ast.BinOp, ast.Tuple)
_CHANGEABLE = (ast.List, ast.Dict, ast.Set, ast.Call)


class Dependencies:
    """`names` are those that the tasks may read, and `needed` the statements that may set them."""

    def __init__(self, statements: Sequence[Statement], tasks: Collection[str]) -> None:
        self._statements, self._tasks = statements, tasks
        self._bound = [s.usage.binds | s.usage.binds_later for s in statements]
        self.imported = {name for s in statements if s.is_import for name in s.usage.binds}
        defined = {bound_name(s.node) for s in statements if s.is_definition}
        self._is_complete = defined >= set(tasks)  # a variable's checks may read any other
        variables = _variables(statements) - self.imported
        # Whether the tasks are built of functions, imports and constants alone.
        alone = self._is_complete and variables.isdisjoint(read_by(statements, *tasks))
        self.is_self_contained = alone
        self._named = [s.usage.names - _harmless_in(s, alone) for s in statements]
        self._parts = [_parts_set_by(s) if s.is_definition else set() for s in statements]
        self._settings = [_libraries_set_by(s, alone) & self.imported for s in statements]
        own = set().union(*self._bound) - self.imported
        self._registered = {n for n, s in enumerate(statements) if _is_registered(s, own)}
        self.names, self.needed = set(tasks), set[int]()
        self._shared = set(_FAR_REACHING)  # merely to name one of these may be to change it
        size = 0
        while size != (size := len(self.names) + len(self._shared) + len(self.needed)):
            self._shared |= self.names & variables
            for index, statement in enumerate(statements):
                self._follow(index, statement)

    def _follow(self, index: int, statement: Statement) -> None:
        usage, bound = statement.usage, self._bound[index]
        names = self._named[index] | bound
        # As `torch.set_default_dtype(...)` does, or `seed(0)`, whose library no name shows.
        sets = any(name in self.names or _SETTING.match(name) for name in self._settings[index])
        if statement.is_definition:
            name = str(bound_name(statement.node))
            if name in self.names or index in self._registered:
                self.names |= names
            reaches = bound if name in self.names else names
            if (reaches - {name}) & self._shared or self._parts[index] & self.names or sets:
                self._shared.add(name)
                if getattr(statement.node, "decorator_list", None):  # `@interact` calls it at once
                    self._registered.add(index)
                    self.names |= names
        elif usage.has_star or (bound | usage.stores) & self.names or names & self._shared or sets:
            self.needed.add(index)
            self.names |= names
        if index in self.needed or bound_name(statement.node) in self.names:
            self.names |= usage.names

    def matters(self, index: int) -> bool:
        statement = self._statements[index]
        is_needed = bound_name(statement.node) in self.names or index in self.needed
        return is_needed or not self._is_complete

    def of_tasks(self) -> list[int]:
        """The positions of the statements that the tasks themselves are built from."""
        names = read_by(self._statements, *self._tasks)
        usages = enumerate(statement.usage for statement in self._statements)
        return [index for index, usage in usages if (usage.binds | usage.stores) & names]

    @cached_property
    def spare(self) -> set[int]:
        """The positions of all that the tasks can do without."""
        return {n for n in range(len(self._statements)) if not self.matters(n)} - self._registered

    @cached_property
    def demos(self) -> set[int]:
        """The positions of statements that might be slow, and on which no task depends."""
        found = set()
        for index, statement in enumerate(self._statements):
            if not (self.matters(index) or statement.is_definition):
                kinds = set(map(type, statement.parts))
                found |= {index} if kinds & set(_SLOW) and ast.alias not in kinds else set()
        return found


def _is_registered(statement: Statement, own: set[str]) -> bool:
    """Whether a decorator may hand it to the program's `own` objects, or it is a future import."""
    node = statement.node
    if decorators := getattr(node, "decorator_list", None):
        is_own = any(name.id in own for name in statement.usage.reads)
        return is_own or any(_REGISTERS.search(ast.unparse(each)) for each in decorators)
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def _variables(statements: Sequence[Statement]) -> set[str]:
    """The names of all that can change: not of constants, nor of definitions without state."""
    changeable = (s.usage for s in statements if not _sets_a_constant(s.node))
    names = {name for usage in changeable for name in usage.binds | usage.binds_later}
    definitions = [s for s in statements if s.is_definition]
    stateful = {bound_name(s.node) for s in definitions if _has_state(s)}
    return names - ({bound_name(s.node) for s in definitions} - stateful)


def _sets_a_constant(node: ast.stmt) -> bool:
    if not isinstance(node, ast.Assign):
        return False
    if isinstance(node.value, ast.Call):
        callee = node.value.func
        return getattr(callee, "attr", getattr(callee, "id", "")) == "namedtuple"
    return all(isinstance(part, _FIXED) for part in nodes_in(node.value))


def _harmless_in(statement: Statement, is_self_contained: bool) -> set[str]:
    """The far-reaching names with which it only looks around, or changes files unread by tasks."""
    usage, found = statement.usage, {"open"} if is_self_contained else set()
    if usage.names.isdisjoint(_FAR_REACHING):
        return found
    allowed = _ONLY_LOOKS | _CHANGES_FILES if is_self_contained else _ONLY_LOOKS
    harmless: set[ast.AST] = set()
    for part in statement.parts:
        match part:
            case ast.Attribute(ast.Name(module) as name, attribute, ast.Load()):
                harmless |= {name} if f"{module}.{attribute}" in allowed else set()
            case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Attribute(name)]):  # `sys.modules`
                harmless.add(name)
            case ast.Expr(ast.Call(ast.Attribute(ast.Call(name)))) if magic := magic_of(part):
                harmless |= {name} if is_self_contained and magic.name in _WITHOUT_NAMES else set()
            case ast.keyword("globals", ast.Call(name)) if is_self_contained:  # as `timeit` takes
                harmless.add(name)
    others = {name.id for name in (*usage.reads, *usage.later) if name not in harmless}
    return found | _FAR_REACHING - others


def _libraries_set_by(statement: Statement, is_self_contained: bool) -> set[str]:
    """A demo's own seed is of no use to tasks that draw nothing until they are called."""
    is_demo = is_self_contained and not isinstance(statement.node, ast.Expr)
    callees = (part.func for part in statement.parts if isinstance(part, ast.Call))
    named = ((callee, getattr(callee, "attr", getattr(callee, "id", ""))) for callee in callees)
    return {
        str(root_of(callee))
        for callee, name in named
        if _SETTING.match(name) and not (is_demo and name.endswith("seed"))
    }


def _parts_set_by(statement: Statement) -> set[str]:
    """The global names in `name.part = ...` and `name[key] = ...`, within its functions too."""
    targets = (p for p in statement.parts if isinstance(p, ast.Attribute | ast.Subscript))
    roots = {root_of(target) for target in targets if isinstance(target.ctx, ast.Store)}
    return statement.usage.names & roots


def _has_state(definition: Statement) -> bool:
    """A class's own variables, and a default such as `cache={}`, outlast a call."""
    node = definition.node
    if isinstance(node, ast.ClassDef):
        return any(isinstance(member, ast.Assign | ast.AnnAssign) for member in node.body)
    assert isinstance(node, ast.FunctionDef)
    return any(isinstance(part, _CHANGEABLE) for part in ast.walk(node.args))


def only_called(statements: Sequence[Statement], names: Collection[str]) -> set[str]:
    """Those of these names that the definitions use, and only ever by calling them."""
    definitions = [statement for statement in statements if statement.is_definition]
    parts = (part for statement in definitions for part in statement.parts)
    callees = {part.func for part in parts if isinstance(part, ast.Call)}
    uses = [name for s in definitions for name in s.usage.later if name.id in names]
    return {name.id for name in uses} - {name.id for name in uses if name not in callees}


def read_by(statements: Sequence[Statement], *tasks: str) -> set[str]:
    """The names that a task is built from, directly or through other names."""
    last = {s.node.name: s for s in statements if isinstance(s.node, ast.FunctionDef)}
    statements = [s for s in statements if last.get(getattr(s.node, "name", ""), s) is s]
    names, size = set(tasks), 0
    while size != (size := len(names)):
        for statement in statements:
            if (statement.usage.binds | statement.usage.stores) & names:
                names |= statement.usage.names
    return names
