"""Which global names a statement reads, binds and changes."""

import ast
from collections.abc import Container

from msgspec import Struct

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = {*_FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef}
_PLAIN = {
    ast.Call,
    ast.keyword,
    ast.BinOp,
    ast.Compare,
    ast.Tuple,
    ast.List,
}  # only their parts count
_LEAVES = (ast.Constant, ast.expr_context, ast.operator, ast.cmpop)  # half of all nodes
# Parts in the order in which they run, where that is not the order of the node's fields.
_ORDER: dict[type, tuple[str, ...]] = {
    ast.Assign: ("value", "targets"),
    ast.AugAssign: ("value", "target"),
    ast.AnnAssign: ("value", "target"),
    ast.NamedExpr: ("value", "target"),
    ast.For: ("iter", "target", "body", "orelse"),
}


class Usage(Struct):
    reads: list[ast.Name] = []  # at once, before the statement binds them
    later: list[ast.Name] = []  # in the bodies of its functions
    binds: set[str] = set()
    binds_later: set[str] = set()  # its functions declare them `global`
    stores: set[str] = set()  # `name[0] = ...` and `name.part = ...`
    calls: list[tuple[str, ast.Call]] = []  # `name.method()` by itself
    has_star: bool = False  # `from module import *`

    def may_bind(self, name: str) -> bool:
        return self.has_star or name in self.binds | self.binds_later

    @property
    def names(self) -> set[str]:
        return {name.id for name in (*self.reads, *self.later)}


def usage_of(statement: ast.AST) -> Usage:
    walker = _Walker()
    try:
        walker.visit(statement, [], False)
    except RecursionError:  # such as a sum of a thousand terms; every name then counts as global
        parts = nodes_in(statement)
        reads = [part for part in parts if isinstance(part, ast.Name)]
        return Usage(reads, binds=set(filter(None, map(_bound_by, parts))))
    return walker.usage


def nodes_in(*tops: ast.AST, closed: Container[type] = ()) -> list[ast.AST]:
    """A quicker `ast.walk`. It leaves out nodes without fields, and what `closed` kinds hold."""
    found = list(tops)
    for node in found:
        for name in () if type(node) in closed else node._fields:
            value = getattr(node, name, None)
            if type(value) is list:
                found += [part for part in value if isinstance(part, ast.AST) and part._fields]
            elif isinstance(value, ast.AST) and value._fields:
                found.append(value)
    return found


def root_of(node: ast.AST) -> str | None:
    """`table` for `table.loc[0].name`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return node.id
        case ast.alias() if node.name != "*":
            return node.asname or node.name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.ExceptHandler():
            return node.name
        case ast.MatchAs() | ast.MatchStar():
            return node.name
    return None


def _locals_of(nodes: list[ast.AST]) -> set[str]:
    inside = nodes_in(*nodes, closed=_SCOPES)
    declared = {name for node in inside if type(node) is ast.Global for name in node.names}
    return set(filter(None, (_bound_by(n) for n in inside if type(n) not in _PLAIN))) - declared


class _Walker:
    """`scopes` are the local names around a node, and `deferred` says that it is in a function."""

    def __init__(self) -> None:
        self.usage = Usage()

    def visit(self, node: object, scopes: list[set[str]], deferred: bool) -> None:
        if type(node) is list:
            for part in node:
                self.visit(part, scopes, deferred)
        elif type(node) is ast.Name:
            if type(node.ctx) is ast.Load:
                self._read(node, scopes, deferred)
            elif not scopes:
                self.usage.binds.add(node.id)
        elif type(node) in _PLAIN:
            for name in node._fields:  # type: ignore[attr-defined]
                self.visit(getattr(node, name), scopes, deferred)
        elif isinstance(node, ast.AST) and not isinstance(node, _LEAVES):
            self._note(node, scopes, deferred)
            self._descend(node, scopes, deferred)
            if not scopes and (bound := _bound_by(node)):
                self.usage.binds.add(bound)

    def _read(self, name: ast.Name, scopes: list[set[str]], deferred: bool) -> None:
        if _is_global(name.id, scopes) and name.id not in self.usage.binds:
            (self.usage.later if deferred else self.usage.reads).append(name)

    def _note(self, node: ast.AST, scopes: list[set[str]], deferred: bool) -> None:
        usage = self.usage
        match node:
            case ast.Attribute(ctx=ast.Load() | ast.Del()) | ast.Subscript(ctx=ast.Load()):
                pass
            case ast.Attribute() | ast.Subscript():
                if not deferred and _is_global(root := root_of(node), scopes):
                    usage.stores.add(str(root))
            case ast.AugAssign(target=ast.Name() as name):
                self._read(name, scopes, deferred)
            case ast.Expr(ast.Call(ast.Attribute() as method) as call):
                if not deferred and _is_global(root := root_of(method), scopes):
                    usage.calls.append((str(root), call))
            case ast.Global(names) if scopes:
                usage.binds_later.update(names)
            case ast.alias(name="*"):
                usage.has_star = True
            case ast.ExceptHandler(name=str(caught)) if not scopes:
                usage.binds.add(caught)

    def _descend(self, node: ast.AST, scopes: list[set[str]], deferred: bool) -> None:
        if isinstance(node, _FUNCTIONS):
            self.visit([*getattr(node, "decorator_list", []), node.args], scopes, deferred)
            body: list[ast.AST] = [*node.body] if isinstance(node.body, list) else [node.body]
            parameters = {part.arg for part in nodes_in(node.args) if isinstance(part, ast.arg)}
            own = {_bound_by(node) or ""}
            self.visit(body, [*scopes, parameters | own | _locals_of(body)], True)
        elif isinstance(node, ast.ClassDef):
            self.visit([*node.decorator_list, *node.bases, *node.keywords], scopes, deferred)
            members = _locals_of([*node.body])
            for member in node.body:  # a method does not see the names of its class
                visible = {node.name} if isinstance(member, _FUNCTIONS) else members
                self.visit(member, [*scopes, visible], deferred)
        elif isinstance(node, _COMPREHENSIONS):
            first, *rest = node.generators
            self.visit(first.iter, scopes, deferred)
            results = [getattr(node, part, None) for part in ("elt", "key", "value")]
            targets = _locals_of([loop.target for loop in node.generators])
            self.visit([*first.ifs, *rest, *results], [*scopes, targets], deferred)
            if not scopes:  # `:=` binds a name outside the comprehension
                parts = nodes_in(node, closed=_FUNCTIONS)
                self.usage.binds |= {p.target.id for p in parts if isinstance(p, ast.NamedExpr)}
        else:
            for part in _ORDER.get(type(node), node._fields):
                self.visit(getattr(node, part, None), scopes, deferred)


def _is_global(name: str | None, scopes: list[set[str]]) -> bool:
    return name is not None and not (scopes and any(name in scope for scope in scopes))
