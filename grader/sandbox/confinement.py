"""Applies every guard that this machine offers, and says which those were."""

import os
import sys

from grader.sandbox.orders import Setup, Spawn

MOST_OPEN_FILES = 64


class Confinement:
    """Built once in the parent, so that a child has only to step inside."""

    def __init__(self, setup: Setup) -> None:
        if sys.platform == "linux":
            from grader.sandbox import files, syscalls

            self._files = files.guard(setup)
            self._syscalls = syscalls.guard()

    def apply(self, order: Spawn, keep: set[int]) -> list[str]:
        if sys.platform != "linux":
            return []
        from grader.sandbox.syscalls import die_with_parent

        _set_limits(order)
        applied = ["rlimits"]
        if self._files:
            applied.append(self._files.apply(order.scratch))
        die_with_parent()  # after the change of user, which would clear it
        # An inherited Landlock ruleset could be widened for every later submission.
        for descriptor in map(int, os.listdir("/proc/self/fd")):
            if descriptor > 2 and descriptor not in keep:
                os.closerange(descriptor, descriptor + 1)
        if self._syscalls:
            self._syscalls.load()
            applied.append("seccomp")
        return applied


def _set_limits(order: Spawn) -> None:
    import resource

    with open("/proc/self/statm", "rb") as statm:
        libraries = int(statm.read().split()[5]) * resource.getpagesize()
    limits = {
        resource.RLIMIT_DATA: libraries + int(order.memory_mb * 2**20),
        resource.RLIMIT_FSIZE: int(order.disk_mb * 2**20),
        resource.RLIMIT_NOFILE: MOST_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        value = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
        resource.setrlimit(kind, (value, value))
