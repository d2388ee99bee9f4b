"""Takes PyTorch tensors and SciPy sparse matrices apart into arrays, and builds them again."""

import sys
from typing import Any

import numpy as np

MOST_SPARSE_SIDE = 20_000_000  # each row takes memory, even an empty one
TAGS = ("tensor", "torch", "sparse")
_LAYOUTS = ("csr", "csc", "coo")


def take_apart(value: Any) -> list[Any] | None:
    """A tag and the parts. None for a value of another kind."""
    torch, sparse = sys.modules.get("torch"), sys.modules.get("scipy.sparse")
    if torch and hasattr(torch, "Tensor") and isinstance(value, torch.Tensor):
        dense = value.detach().to_dense()
        is_short = dense.dtype is torch.bfloat16  # which NumPy lacks
        array = (dense.float() if is_short else dense).numpy(force=True)
        is_parameter = isinstance(value, torch.nn.Parameter)
        return ["tensor", array, is_short, value.requires_grad, is_parameter]
    if type(value).__module__ == "torch" and type(value).__name__ in ("dtype", "device"):
        return ["torch", str(value).removeprefix("torch.")]
    if sparse and sparse.issparse(value) and len(value.shape) == 2:
        layout, entries = value.format if value.format in _LAYOUTS else "csr", value.tocoo()
        parts = [entries.data, entries.row, entries.col, *value.shape]
        return ["sparse", layout, sparse.isspmatrix(value), *parts]
    return None


def build(tag: str, parts: list[Any]) -> Any:
    match tag, parts:
        case "tensor", [np.ndarray() as array, bool(is_short), bool(grad), bool(is_parameter)]:
            import torch

            tensor = torch.from_numpy(array)
            tensor = tensor.bfloat16() if is_short else tensor
            return torch.nn.Parameter(tensor, grad) if is_parameter else tensor.requires_grad_(grad)
        case "torch", [str(name)]:
            import torch

            kind = vars(torch).get(name)
            return kind if isinstance(kind, torch.dtype) else torch.device(name)
        case "sparse", [layout, bool(is_matrix), data, rows, columns, int(height), int(width)]:
            from scipy import sparse

            are_arrays = all(type(part) is np.ndarray for part in (data, rows, columns))
            if are_arrays and layout in _LAYOUTS and max(height, width) <= MOST_SPARSE_SIDE:
                kind = sparse.coo_matrix if is_matrix else sparse.coo_array
                return kind((data, (rows, columns)), (height, width)).asformat(layout)
    raise ValueError
