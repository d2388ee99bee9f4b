"""Autograd stops at the pipe. Code that counts on more gets an error, where it would do nothing."""

import functools
import sys
import weakref
from collections.abc import Iterable
from typing import Any, NoReturn

from grader.sandbox.protocol import tensors

_ADVICE = "A check must do this in a function with @inside, on the real objects."
_copied_parameters: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def guarded(result: Any) -> Any:
    """`result` came from the other process, which kept the graph and the real parameters."""
    for tensor in tensors.within(result) if "torch" in sys.modules else ():
        if not tensor.is_leaf:
            tensor.register_hook(_refuse_gradient)
        elif isinstance(tensor, sys.modules["torch"].nn.Parameter):
            _watch_optimisers()
            _copied_parameters[id(tensor)] = tensor
    return result


def _refuse_gradient(gradient: Any) -> NoReturn:
    raise RuntimeError(f"Gradients do not pass between a check and a solution. {_ADVICE}")


@functools.cache
def _watch_optimisers() -> None:
    def refuse_copies(optimiser: Any, *_: object) -> None:
        groups = optimiser.param_groups
        if any(id(p) in _copied_parameters for group in groups for p in group["params"]):
            raise RuntimeError(f"This optimiser has only copies of the parameters. {_ADVICE}")

    sys.modules["torch.optim.optimizer"].register_optimizer_step_pre_hook(refuse_copies)


def takes_part(values: Iterable[Any]) -> bool:
    """Whether autograd may have to pass through any of these values or classes."""
    torch: Any = sys.modules.get("torch")
    if not hasattr(torch, "optim") or not torch.is_grad_enabled():
        return False
    kinds = torch.nn.Module, torch.optim.Optimizer, torch.autograd.Function
    return any(
        issubclass(value if isinstance(value, type) else type(value), kinds)
        or any(tensor.requires_grad for tensor in tensors.within(value))
        for value in values
    )
