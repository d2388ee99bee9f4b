"""Applies every guard that this machine offers, and says which those were."""

import os
import sys

from grader.sandbox.confine import limits, user
from grader.sandbox.confine.readable import require_readable, sample_files
from grader.sandbox.protocol.orders import ParentSettings, Spawn


class Confinement:
    """The guards. The parent prepares them once, and each child applies them."""

    def __init__(self, setup: ParentSettings) -> None:
        self._leaves_strays = False
        if sys.platform == "linux":
            from grader.sandbox.confine import landlock, seccomp

            self._samples = sample_files()
            self._seccomp = seccomp.guard()
            self._landlock = landlock.guard(setup)
            self._user = None if self._landlock else user.guard(setup)
            self._leaves_strays = bool(self._user and not self._seccomp)

    def apply(self, order: Spawn, keep: set[int]) -> list[str]:
        """A guard that fails here raises, so that no code runs under half of one."""
        os.chdir(order.scratch)
        if sys.platform != "linux":
            return []
        parent = os.getppid()
        inherited = {*map(int, os.listdir("/proc/self/fd"))} - {0, 1, 2, *keep}
        limits.set_limits(order)
        applied = ["rlimits"]
        if self._user:
            applied.append(self._user.apply(order))
        elif self._landlock:
            applied.append(self._landlock.apply(order.scratch))
            limits.drop_powers()
        limits.die_with(parent)  # after the change of user, which would clear it
        # An inherited Landlock ruleset could be widened for every later submission.
        for descriptor in inherited:
            os.closerange(descriptor, descriptor + 1)
        if self._seccomp:
            self._seccomp.load()
            applied.append("seccomp")
        require_readable(self._samples)
        return applied

    def clear_out(self, pid: int) -> None:
        """End whatever this child started outside its process group."""
        if self._leaves_strays:
            user.clear_out(pid)
