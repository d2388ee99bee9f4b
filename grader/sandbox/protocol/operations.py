"""The special methods that reach a student's object, and what their process does for each."""

import operator
import sys
from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift"


def _reflected(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda target, other: function(other, target)


def _operators(names: str, prefix: str = "") -> dict[str, Any]:
    return {f"__{prefix}{n}__": getattr(operator, f"__{prefix}{n}__") for n in names.split()}


# These show the object a value, or let it judge one.
OPERATORS: dict[str, Callable[..., Any]] = {
    **_operators(f"eq lt le gt ge contains {_ARITHMETIC}"),
    **_operators(_ARITHMETIC, "i"),
    **{f"__r{name[2:]}": _reflected(f) for name, f in _operators(_ARITHMETIC).items()},
}
_BUILTINS = (str, repr, format, len, bool, hash, iter, reversed, int, float, round, abs)
SPECIAL_METHODS = {
    **OPERATORS,
    **_operators("neg pos invert index getitem setitem delitem"),
    **{f"__{builtin.__name__}__": builtin for builtin in _BUILTINS},
    "__instancecheck__": _reflected(isinstance),
}


def special_methods(kind: type) -> list[str]:
    """Those that this class gives a meaning of its own."""
    if kind in (FunctionType, MethodType, BuiltinFunctionType, ModuleType):
        return []
    own = [vars(base) for base in kind.__mro__ if base not in (object, type)]
    found = {
        name: names[name] for names in reversed(own) for name in names.keys() & SPECIAL_METHODS
    }
    is_class = issubclass(kind, type)
    return sorted({n for n in found if found[n]} | ({"__instancecheck__"} if is_class else set()))


def change(target: Any, name: str, keys: list[Any], how: str, value: Any) -> None:
    """Does to `target.name[key]...` what a check did to its copy: "set", "delete" or "fill"."""
    parent, old = target, getattr(target, name)
    for key in keys[:-1]:
        old = old[key]
    if keys:
        parent, old = old, old[keys[-1]] if how == "fill" else None
    if how == "delete":
        del parent[keys[-1]]
    elif how == "set" or not _fill(old, value):
        operator.setitem(parent, keys[-1], value) if keys else setattr(parent, name, value)


def _fill(old: Any, new: Any) -> bool:
    """Changes `old` in place if it can, since other names may share it."""
    if isinstance(old, np.ndarray) and old.shape == new.shape:
        old[...] = new
    elif (torch := sys.modules.get("torch")) and isinstance(old, torch.Tensor):
        old.data = new.detach()
        old.requires_grad = new.requires_grad
    elif isinstance(new, list | set) and hasattr(old, "clear"):
        old.clear()
        old.extend(new) if isinstance(new, list) else old.update(new)
    else:
        return False
    return True


def _run_inside(module: Any, code: bytes, /, *args: Any, **kwargs: Any) -> Any:
    import pickle  # only the judge sends one, and only a student's end has these operations

    return pickle.loads(code)(module, *args, **kwargs)


OPERATIONS: dict[str, Callable[..., Any]] = {
    **SPECIAL_METHODS,
    "__setattr__": setattr,
    "__delattr__": delattr,
    "__change__": change,
    "__inside__": _run_inside,
}
