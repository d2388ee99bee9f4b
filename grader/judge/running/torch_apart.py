"""Gives a solution that runs in the judge's process PyTorch as it would have it in its own."""

import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any


class TorchApart:
    """One thread, since several spin on a busy machine, and random numbers of its own.

    Otherwise a check's `torch.manual_seed` would reach the reference but no student, and the check
    would draw other numbers in a handout, where the reference draws none.
    """

    def __init__(self, seed: str) -> None:
        self._seed = zlib.crc32(seed.encode())
        self._state: Any = None
        self._is_entered = False

    def entered(self) -> AbstractContextManager[None]:
        torch = sys.modules.get("torch")
        is_needed = hasattr(torch, "default_generator") and not self._is_entered
        return self._apart(torch) if is_needed else nullcontext()

    @contextmanager
    def _apart(self, torch: Any) -> Iterator[None]:
        chance = torch.default_generator
        threads, outside = torch.get_num_threads(), chance.get_state()
        chance.manual_seed(self._seed) if self._state is None else chance.set_state(self._state)
        torch.set_num_threads(1)
        self._is_entered = True
        try:
            yield
        finally:
            self._is_entered, self._state = False, chance.get_state()
            chance.set_state(outside)
            torch.set_num_threads(threads)
