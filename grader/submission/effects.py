"""What a top-level statement may change, beyond the names that it binds."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence

from grader.submission.document import Statement
from grader.submission.magics import magic_of
from grader.submission.names import nodes_in, root_of

# With these, a statement can change anything without naming it.
FAR_REACHING = frozenset(
    ("sys", "os", "get_ipython", "globals", "vars", "locals", "exec", "setattr", "open", "mock")
)
# How the name of a function starts that changes a library's settings.
SETTING = re.compile(r"(manual_)?seed|set(?!diff|xor)|use|enable|register|simplefilter|filterwarn")
CHANGING_METHODS = (
    "append|extend|insert|clear|pop|popitem|update|setdefault|add|discard|sort|reverse"
)
_ONLY_LOOKS = {f"os.{part}" for part in ("path", "listdir", "walk", "getcwd", "getenv", "sep")} | {
    f"sys.{part}"
    for part in ("version", "version_info", "platform", "executable", "maxsize", "float_info")
}
_CHANGES_FILES = {"os.makedirs", "os.mkdir", "os.remove", "os.rename"}
_WITHOUT_NAMES = ("!", "timeit", "load_ext", "reload_ext", "autoreload", "tensorboard")
_FOR_ONE_DEMO = re.compile(r"(manual_)?seed$|simplefilter|filterwarn")
_REGISTERS = re.compile(r"register|patch|dispatch|overload")
_STATELESS_DECORATORS = re.compile(
    r"(static|class|abstract)method|property|setter|dataclass|no_grad|inference_mode|n?jit|wraps"
)
# Through these, a call changes an object with no assignment in sight.
_INTERNALS = re.compile(r"__(globals|builtins|kwdefaults|closure|dict|setattr|delattr)__")
_FIXED = (ast.Constant, ast.UnaryOp, ast.BinOp, ast.Tuple)
_CHANGEABLE = (ast.List, ast.Dict, ast.Set, ast.Call)


def variables_in(statements: Sequence[Statement], modules: set[str]) -> set[str]:
    """The names of all that can change: not of constants, nor of definitions without state."""
    found: set[str] = set()
    for each in statements:
        is_fixed = not _has_state(each) if each.is_definition else _sets_a_constant(each.node)
        set_here = each.usage.stores if is_fixed else each.usage.stores | each.usage.binds
        found |= (set_here - modules) | each.usage.binds_later
    return found


def _sets_a_constant(node: ast.stmt) -> bool:
    if not isinstance(node, ast.Assign):
        return False
    if isinstance(node.value, ast.Call):
        return _last_name(node.value) == "namedtuple"
    return all(isinstance(part, _FIXED) for part in nodes_in(node.value))


def _has_state(definition: Statement) -> bool:
    """A class's own variables, a cache and a default such as `seen=[]` outlast a call."""
    for part in definition.parts:
        if isinstance(part, ast.FunctionDef | ast.ClassDef):
            if not all(_STATELESS_DECORATORS.fullmatch(_last_name(d)) for d in part.decorator_list):
                return True
            if part.name == "__init_subclass__":
                return True
            own = part.body if isinstance(part, ast.ClassDef) else []
            if any(isinstance(member, ast.Assign | ast.AnnAssign) for member in own):
                return True
        elif isinstance(part, ast.arguments):
            defaults = nodes_in(*part.defaults, *filter(None, part.kw_defaults))
            if any(isinstance(default, _CHANGEABLE) for default in defaults):
                return True
    return False


def is_registered(statement: Statement, own: set[str]) -> bool:
    """Whether a decorator may hand it to the program's `own` objects, or it is a future import."""
    node = statement.node
    if decorators := getattr(node, "decorator_list", None):
        is_own = any(name.id in own for name in statement.usage.reads)
        return is_own or any(_REGISTERS.search(ast.unparse(each)) for each in decorators)
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def harmless_in(statement: Statement, is_self_contained: bool) -> set[str]:
    """The far-reaching names with which it only looks around, or changes files unread by tasks."""
    usage, found = statement.usage, {"open"} if is_self_contained else set()
    if usage.names.isdisjoint(FAR_REACHING):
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
    return found | (FAR_REACHING - others)


def libraries_set_by(statement: Statement, is_self_contained: bool) -> set[str]:
    """A demo's own seed or filter of warnings is of no use to tasks that stand alone."""
    is_demo = is_self_contained and not isinstance(statement.node, ast.Expr)
    calls = ((part, _last_name(part)) for part in statement.parts if isinstance(part, ast.Call))
    return {
        str(root_of(call.func))
        for call, name in calls
        if SETTING.match(name) and not (is_demo and _FOR_ONE_DEMO.match(name))
    }


def changed_in_place_by(statement: Statement, modules: set[str]) -> set[str]:
    """The globals in `name.part = ...`, `name[key] = ...` and `name.append(...)`, at any depth."""
    targets = (p for p in statement.parts if isinstance(p, ast.Attribute | ast.Subscript))
    roots = {root_of(target) for target in targets if isinstance(target.ctx, ast.Store)}
    methods = (p for p in statement.parts if isinstance(p, ast.Attribute))
    owners = {root_of(each) for each in methods if re.fullmatch(CHANGING_METHODS, each.attr)}
    return statement.usage.names & (roots | (owners - modules))


def members_used_by(statement: Statement, modules: set[str]) -> Iterator[str]:
    """The methods that it defines, and what it takes from modules."""
    for part in statement.parts:
        if isinstance(part, ast.FunctionDef | ast.alias):
            yield part.name
        elif isinstance(part, ast.Attribute) and root_of(part) in modules:
            yield part.attr


def may_replace(statement: Statement, members: Collection[str]) -> bool:
    """As `type(model).predict = ...` and `f.__defaults__ = ...` do, under any name."""
    for part in statement.parts:
        if isinstance(part, ast.Attribute):
            if _INTERNALS.fullmatch(part.attr) and _last_name(part.value) != "self":
                return True
            is_stored = isinstance(part.ctx, ast.Store) and root_of(part) != "self"
            if is_stored and (part.attr in members or part.attr.startswith("__")):
                return True
    return False


def _last_name(node: ast.expr) -> str:
    """`no_grad` for `torch.no_grad()`."""
    node = node.func if isinstance(node, ast.Call) else node
    return getattr(node, "attr", getattr(node, "id", ""))
