"""Applies every guard that this machine offers, and says which those were."""

import os
import sys

from grader.sandbox.orders import Setup, Spawn

MOST_OPEN_FILES = 64
SPARE_ADDRESSES = 64 * 2**30  # for libraries and files; even untouched ones cost page tables


class Confinement:
    """Built once in the parent, so that a child has only to step inside."""

    def __init__(self, setup: Setup) -> None:
        self._leaves_strays = False
        if sys.platform == "linux":
            from grader.sandbox import files, syscalls

            self._syscalls = syscalls.guard()
            self._landlock = files.guard(setup)
            self._jail = None
            if not self._landlock:
                from grader.sandbox import jail

                self._jail = jail.guard(setup)
            self._leaves_strays = bool(self._jail and not self._syscalls)

    def apply(self, order: Spawn, keep: set[int]) -> list[str]:
        """A guard that fails here raises, so that no code runs under half of one."""
        os.chdir(order.scratch)
        if sys.platform != "linux":
            return []
        from grader.sandbox import syscalls

        parent = os.getppid()
        inherited = {*map(int, os.listdir("/proc/self/fd"))} - {0, 1, 2, *keep}
        _set_limits(order)
        applied = ["rlimits"]
        if self._jail:
            applied.append(self._jail.apply(order))
        elif self._landlock:
            applied.append(self._landlock.apply(order.scratch))
            syscalls.drop_powers()
        syscalls.die_with(parent)  # after the change of user, which would clear it
        # An inherited Landlock ruleset could be widened for every later submission.
        for descriptor in inherited:
            os.closerange(descriptor, descriptor + 1)
        if self._syscalls:
            self._syscalls.load()
            applied.append("seccomp")
        return applied

    def clear_out(self, pid: int) -> None:
        """End whatever this child started outside its process group."""
        if self._leaves_strays:
            from grader.sandbox import jail

            jail.clear_out(pid)


def _set_limits(order: Spawn) -> None:
    import resource

    with open("/proc/self/statm", "rb") as statm:
        in_use = [int(pages) * resource.getpagesize() for pages in statm.read().split()]
    memory = int(order.memory_mb * 2**20)
    limits = {
        resource.RLIMIT_DATA: in_use[5] + memory,
        resource.RLIMIT_AS: in_use[0] + memory + SPARE_ADDRESSES,
        resource.RLIMIT_FSIZE: int(order.disk_mb * 2**20),
        resource.RLIMIT_NOFILE: MOST_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        value = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
        resource.setrlimit(kind, (value, value))
